"""The paper's model of each level and pool: RFECV, then RFE, then a multinomial regression.

Its p-values ignore the selection, the repeated admissions and the number of tests, so they are
kept for comparison only. The same pools are also scored on patients that a model has not seen.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from equipoise.model import Bools, Floats, Ints
from equipoise.progress import parallel_map
from equipoise.regimens.design import POOLS, Design
from equipoise.regimens.levels import Levels
from equipoise.regimens.settings import ModelSettings
from equipoise.stats.multinomial import MultinomialFolds

PSEUDO_R2 = ("mcfadden", "cox_snell", "nagelkerke")

_SELECTION_PENALTY = 1.0  # scikit-learn's default; the paper names no estimator
_FINITE_PENALTY = 0.01  # too weak to move an estimate that exists, but finite under separation
_HELD_OUT_PENALTIES = (1e5, 1000, 250, 60, 15)


@dataclass(frozen=True)
class Recipe:
    selected: Ints
    slopes: Floats
    """Per standard deviation, of each later group against the first, by selected column."""
    p: Floats
    pseudo_r2: dict[str, float]


@dataclass(frozen=True)
class PublishedModels:
    fits: pd.DataFrame
    """By level and pool: the numbers of variables, and the pseudo-R²."""
    terms: pd.DataFrame
    """`level, pool, group, variable, odds_ratio, p_published`, against the largest group."""


def fit_published_models(
    design: Design, levels: Levels, settings: ModelSettings, seed: int
) -> PublishedModels:
    """The recipe at every compared level that has two groups to tell apart."""

    def fit(task: _Task) -> Recipe:
        x, y, patients = task.data(design, levels)
        return run_recipe(x, y, _sample(patients, settings.sample, seed), settings.folds)

    tasks = _tasks(design, levels)
    fits, terms = [], []
    for task, recipe in zip(tasks, parallel_map(fit, tasks, "RFECV"), strict=True):
        columns = np.array(task.columns)[recipe.selected]
        values = design.values[task.rows(levels)][:, columns]
        groups = levels.modelled(task.level)["group"].to_numpy()[1:]
        index = [groups, design.columns["variable"].to_numpy()[columns]]
        table = pd.MultiIndex.from_product(index, names=["group", "variable"]).to_frame(index=False)
        # A rare trait that separates has a huge slope per unit; the bound keeps it a number.
        log_ratios = (recipe.slopes / np.maximum(values.std(axis=0), 1e-9)).clip(-30, 30)
        table = table.assign(odds_ratio=np.exp(log_ratios).ravel(), p_published=recipe.p.ravel())
        for pool in task.pools:
            terms.append(table.assign(level=task.level, pool=pool))
            fits.append(
                (task.level, pool, len(task.columns), len(columns), *recipe.pseudo_r2.values())
            )
    names = ["level", "pool", "group", "variable", "odds_ratio", "p_published"]
    return PublishedModels(
        pd.DataFrame(fits, columns=["level", "pool", "variables", "selected", *PSEUDO_R2]),
        pd.concat(terms, ignore_index=True)[names] if terms else pd.DataFrame(columns=names),
    )


def run_recipe(x: Floats, y: Ints, sample: Bools, folds: int) -> Recipe:
    """Select columns on the sample, then fit them on all rows. Class 0 is the reference."""
    selected = select_columns(x[sample], y[sample], folds)
    model = MultinomialFolds(x[:, selected], y, np.ones((1, len(y)), bool))
    model.fit(_SELECTION_PENALTY, tolerance=0.1)
    model.fit(_FINITE_PENALTY)
    slopes, errors = model.contrasts(_FINITE_PENALTY)
    p = 2 * ndtr(-np.abs(slopes) / errors)
    return Recipe(selected, slopes, p, pseudo_r2(float(model.log_likelihoods().sum()), y))


def select_columns(x: Floats, y: Ints, folds: int) -> Ints:
    """RFECV finds the number of columns with the best accuracy, and RFE on all rows picks them."""
    from sklearn.model_selection import StratifiedKFold

    held_out = np.zeros((folds, len(y)), bool)
    # The groups' rows are dealt out as scikit-learn does, unless a group has too few for that.
    if np.bincount(y).min() >= folds:
        for fold, (_, rows) in enumerate(StratifiedKFold(folds).split(x, y)):
            held_out[fold, rows] = True
    else:
        held_out[np.arange(len(y)) % folds, np.argsort(y, kind="stable")] = True
    model = MultinomialFolds(x, y, np.vstack([~held_out, np.ones(len(y), bool)]))
    best, best_accuracy = model.active[-1], -1.0
    for remaining in range(x.shape[1], 0, -1):
        model.fit(_SELECTION_PENALTY, tolerance=0.01)
        right = model.log_odds()[:-1].argmax(axis=1) == y
        accuracy = np.mean((right & held_out).sum(axis=1) / held_out.sum(axis=1))
        if accuracy >= best_accuracy - 1e-12:
            best, best_accuracy = model.active[-1], accuracy
        if remaining > 1:
            model.drop_weakest()
    return np.asarray(best)


def pseudo_r2(log_likelihood: float, y: Ints) -> dict[str, float]:
    counts = np.bincount(y)
    null = counts @ np.log(counts / len(y))
    cox_snell = 1 - np.exp(2 * (null - log_likelihood) / len(y))
    values = (1 - log_likelihood / null, cox_snell, cox_snell / (1 - np.exp(2 * null / len(y))))
    return dict(zip(PSEUDO_R2, map(float, values), strict=True))


def score_out_of_sample(
    design: Design, levels: Levels, settings: ModelSettings, seed: int
) -> pd.DataFrame:
    """McFadden's R² on held-out patients, with a 95% interval, by level and pool."""

    def score(task: _Task) -> tuple[float, float]:
        x, y, patients = task.data(design, levels)
        rows = _sample(patients, settings.sample, seed)
        return held_out_r2(x[rows], y[rows], patients[rows], settings.folds, seed)

    tasks = _tasks(design, levels)
    rows = [
        (task.level, pool, r2, r2 - margin, r2 + margin)
        for task, (r2, margin) in zip(tasks, parallel_map(score, tasks, "Held out"), strict=True)
        for pool in task.pools
    ]
    return pd.DataFrame(
        rows, columns=["level", "pool", "held_out", "held_out_low", "held_out_high"]
    )


def held_out_r2(x: Floats, y: Ints, patients: Ints, folds: int, seed: int) -> tuple[float, float]:
    """Ridge models with ever less shrinkage, and then with ever fewer columns.

    Each fold takes the model that suited the other folds.
    """
    patients = pd.factorize(patients)[0]
    fold = (np.random.default_rng(seed).permutation(patients.max() + 1) % folds)[patients]
    training = fold != np.arange(folds)[:, None]
    counts = np.array([np.bincount(y[rows], minlength=y.max() + 1) for rows in training])
    scored = np.flatnonzero(counts[fold, y])  # no model can predict a group that it never saw
    if not len(scored) or (counts > 0).sum(axis=1).max() < 2:
        return np.nan, np.nan
    own = fold[scored]
    null = np.log(counts[own, y[scored]] / counts.sum(axis=1)[own])
    model, path = MultinomialFolds(x, y, training), []
    halves = [x.shape[1] >> times for times in range(1, x.shape[1].bit_length())]
    settings = [(penalty, x.shape[1]) for penalty in _HELD_OUT_PENALTIES]
    for penalty, size in settings + [(_HELD_OUT_PENALTIES[-1], size) for size in halves]:
        while model.active.shape[1] > size:
            model.drop_weakest()
        model.fit(penalty, tolerance=0.01)
        path.append(model.log_likelihoods()[own, scored])
    choice = (np.array(path) @ training[:, scored].T).argmax(axis=0)
    fitted = np.array(path)[choice[own], np.arange(len(scored))]
    ratio = fitted.sum() / null.sum()
    error = np.linalg.norm(np.bincount(patients[scored], fitted - ratio * null)) / -null.sum()
    return float(1 - ratio), float(1.96 * error)


@dataclass(frozen=True)
class _Task:
    """One model. Pools with the same columns share it."""

    level: int
    columns: tuple[int, ...]
    pools: tuple[str, ...]

    def rows(self, levels: Levels) -> Bools:
        return np.isin(levels.members[self.level], levels.modelled(self.level)["group"])

    def data(self, design: Design, levels: Levels) -> tuple[Floats, Ints, Ints]:
        rows = self.rows(levels)
        x = design.values[:, list(self.columns)][rows]
        x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)
        y = np.unique(levels.members[self.level][rows], return_inverse=True)[1]
        return x, y, design.patients[rows]


def _tasks(design: Design, levels: Levels) -> list[_Task]:
    return [
        _Task(level, columns, tuple(pool for pool in POOLS if design.pool(pool) == columns))
        for level in levels.members
        if len(levels.modelled(level)) >= 2
        for columns in dict.fromkeys(map(design.pool, POOLS))
        if columns
    ]


def _sample(patients: Ints, most: int, seed: int) -> Bools:
    """Whole patients in random order, up to `most` admissions."""
    if len(patients) <= most:
        return np.ones(len(patients), bool)
    rank = np.random.default_rng(seed).permutation(patients.max() + 1)[patients]
    return np.asarray(rank < max(np.sort(rank)[most], 1))
