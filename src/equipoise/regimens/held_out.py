"""How well each pool predicts the regimen of patients that a model has not seen."""

import numpy as np
import pandas as pd

from equipoise.cohorts import splits
from equipoise.model import Floats, Ints
from equipoise.progress import parallel_map
from equipoise.regimens.design import Design
from equipoise.regimens.levels import Levels
from equipoise.regimens.recipe import Task, model_tasks
from equipoise.regimens.settings import ModelSettings
from equipoise.stats.estimate import wald
from equipoise.stats.multinomial import MultinomialFolds

_PENALTIES = (1e5, 1000, 250, 60, 15)


def score_out_of_sample(
    design: Design, levels: Levels, settings: ModelSettings, seed: int
) -> pd.DataFrame:
    """McFadden's R² on held-out patients, with a 95% interval, by level and pool."""

    def score(task: Task) -> tuple[float, float]:
        x, y, patients = task.data(design, levels)
        rows = splits.sample(patients, settings.sample, seed)
        return held_out_r2(x[rows], y[rows], patients[rows], settings.folds, seed)

    tasks = model_tasks(design, levels)
    rows = [
        (task.level, pool, *found)
        for task, found in zip(tasks, parallel_map(score, tasks, "Held out"), strict=True)
        for pool in task.pools
    ]
    table = pd.DataFrame(rows, columns=["level", "pool", "held_out", "error"])
    ends = wald(table["held_out"].to_numpy(float), table.pop("error").to_numpy(float))
    return table.assign(held_out_low=ends.low, held_out_high=ends.high)


def held_out_r2(x: Floats, y: Ints, patients: Ints, folds: int, seed: int) -> tuple[float, float]:
    """Ridge models with ever less shrinkage, and then with ever fewer columns.

    Each fold takes the model that suited the other folds. Gives R² and its standard error.
    """
    patients = pd.factorize(patients)[0]
    fold = splits.folds(patients, folds, seed)
    training = fold != np.arange(folds)[:, None]
    counts = np.array([np.bincount(y[rows], minlength=y.max() + 1) for rows in training])
    scored = np.flatnonzero(counts[fold, y])  # no model can predict a group that it never saw
    if not len(scored) or (counts > 0).sum(axis=1).max() < 2:
        return np.nan, np.nan
    own = fold[scored]
    null = np.log(counts[own, y[scored]] / counts.sum(axis=1)[own])
    model, path = MultinomialFolds(x, y, training), []
    halves = [x.shape[1] >> times for times in range(1, x.shape[1].bit_length())]
    settings = [(penalty, x.shape[1]) for penalty in _PENALTIES]
    for penalty, size in settings + [(_PENALTIES[-1], size) for size in halves]:
        while model.active.shape[1] > size:
            model.drop_weakest()
        model.fit(penalty)
        path.append(model.log_likelihoods()[own, scored])
    choice = (np.array(path) @ training[:, scored].T).argmax(axis=0)
    fitted = np.array(path)[choice[own], np.arange(len(scored))]
    ratio = fitted.sum() / null.sum()
    error = np.linalg.norm(np.bincount(patients[scored], fitted - ratio * null)) / -null.sum()
    return float(1 - ratio), float(error)
