"""The paper's recipe (LASSO, unpenalised refit, isotonic calibration), in full within each fold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from equipoise.disclosure.rule import SmallCounts
from equipoise.model import Bools, Floats, Ints
from equipoise.onset.models import BASELINE, POOLED, Line, Model, Sample
from equipoise.onset.sampling import HOURLY, Design
from equipoise.onset.settings import FittingSettings
from equipoise.onset.terms import Features
from equipoise.progress import parallel_map
from equipoise.stats.calibration import Calibration, fit_isotonic
from equipoise.stats.estimate import count_patients
from equipoise.stats.lasso import lasso_paths, penalty_grid
from equipoise.stats.logistic import fit_logistic
from equipoise.stats.weights import class_weights

_FEATURE_SETS = ("combined", "physiologic", "indicators", BASELINE)


def fit_site_models(
    design: Design, features: Features, settings: FittingSettings, rule: SmallCounts
) -> list[Model]:
    """The four models and the time-only baseline, for each site and horizon."""

    def fit(task: tuple[Ints, str]) -> list[Model]:
        rows, feature_set = task
        part = Features(features.terms, features.x[rows])
        return fit_models(design.rows.iloc[rows], part, feature_set, settings, rule)

    samples = [rows for (_, controls, _), rows in design.samples().items() if controls != HOURLY]
    tasks = [(rows, feature_set) for rows in samples for feature_set in _FEATURE_SETS]
    return [model for models in parallel_map(fit, tasks, "Fitting models") for model in models]


def fit_pooled_models(
    design: Design, features: Features, settings: FittingSettings, rule: SmallCounts
) -> list[Model]:
    """For each site, the headline models on the others, if two or more overlap neither it nor
    each other."""
    rows, headline = design.rows, design.main_rows()
    sites = rows.loc[headline, "site"].unique()
    pools = {site: design.distinct(set(sites) - {site} - design.overlaps[site]) for site in sites}

    def fit(task: tuple[str, str]) -> list[Model]:
        left_out, feature_set = task
        used = headline & rows["site"].isin(pools[left_out]).to_numpy()
        pool = rows[used].assign(fold=rows[used].groupby("person")["fold"].transform("first"))
        part = Features(features.terms, features.x[used])
        models = fit_models(pool, part, feature_set, settings, rule, nested=False)
        return [replace(model, train_site=POOLED, left_out=left_out) for model in models]

    tasks = [(site, name) for site in sites for name in _FEATURE_SETS if len(pools[site]) >= 2]
    return [model for models in parallel_map(fit, tasks, "Pooling sites") for model in models]


def fit_models(
    rows: pd.DataFrame,
    features: Features,
    feature_set: str,
    settings: FittingSettings,
    rule: SmallCounts,
    nested: bool = True,
) -> list[Model]:
    """One feature set's model on these rows of a design. `combined` also yields `adjusted`."""
    sample = Sample.of(rows, features.x)
    # Classes are balanced within each site, so that a pooled model gains nothing by guessing it.
    site, site_names = pd.factorize(rows["site"], sort=True)
    candidates = _widely_varying(sample, features.columns(feature_set), rule)
    # The baseline has nothing to select, and only two terms to overfit with.
    select, nested = settings.select and feature_set != BASELINE, nested and feature_set != BASELINE
    folds, fold = np.unique(sample.folds, return_inverse=True)
    training = [fold != left_out for left_out in range(-1, len(folds) if nested else 0)]

    selections = np.tile(candidates, (len(training), 1))
    if select and candidates.any():
        paths = lasso_paths(
            sample.x[:, candidates],
            sample.y,
            class_weights(sample.y, site),
            fold,
            penalty_grid(settings.penalties, settings.smallest_penalty),
            nested=nested,
            patience=settings.patience,
        )
        selections[:, candidates] = [path.selected(settings.rule) for path in paths]

    evaluated = {feature_set: candidates}
    if feature_set == "combined":
        evaluated["adjusted"] = features.columns("physiologic")
    # An empty model scores 0.5 on any data, whatever the folds' own versions would select.
    evaluated = {name: kept & kept[selections[0]].any() for name, kept in evaluated.items()}
    versions: dict[str, list[tuple[Line, Calibration]]] = {name: [] for name in evaluated}
    whole = None
    for used, selected in zip(training, selections, strict=True):
        x = sample.x.T[selected].compress(used, axis=1).T
        y, persons = sample.y[used], sample.persons[used]
        weights = class_weights(y, site[used])
        fit = fit_logistic(x, y, weights, None if whole else persons)
        whole = whole or fit
        for name, kept in evaluated.items():
            line = _keeping(kept[selected], fit.coefficients, x, weights)
            calibration = fit_isotonic(line.score(x), y, persons, rule)
            versions[name].append(
                (line._replace(slopes=_spread(line.slopes, selected)), calibration)
            )

    assert whole is not None
    return [
        Model(
            train_site=site_names[0],
            sites=tuple(site_names),
            name=name,
            controls=rows["controls"].iloc[0],
            horizon=int(rows["horizon"].iloc[0]),
            line=line,
            calibration=calibration,
            without_fold=dict(zip(folds.tolist(), others, strict=False)),
            inflation=_inflation([line for line, _ in others], sample.x),
            errors=_spread(whole.standard_errors[1:], selections[0]),
            separated=whole.separated,
            case_patients=count_patients(sample.persons[sample.y]),
        )
        for name, ((line, calibration), *others) in versions.items()
    ]


def _keeping(kept: Bools, coefficients: Floats, x: Floats, weights: Floats) -> Line:
    """The fit with the other terms held at their mean. An empty model scores exactly 0."""
    slopes = coefficients[1:]
    held = np.average(x[:, ~kept] @ slopes[~kept], weights=weights)
    return Line(float(coefficients[0] + held) if (slopes * kept).any() else 0.0, slopes * kept)


def _inflation(lines: list[Line], x: Floats) -> float:
    """One plus the share of the score's variance that is estimation noise, by the jackknife.

    Each fold trains the models that score the others. Whatever two folds have in common by
    chance therefore counts twice, which doubles the variance when the score is all noise.
    """
    if not lines:
        return 1.0
    scores = x @ np.array([line.slopes for line in lines]).T
    scores -= scores.mean(axis=0)
    spread = scores.std(axis=0)
    if (spread < 1e-9).any():
        return 2.0
    return 1 + min(1.0, (len(lines) - 1) * float((scores / spread).var(axis=1).mean()))


def _spread(values: Floats, selected: Bools) -> Floats:
    spread = np.zeros(len(selected))
    spread[selected] = values
    return spread


def _widely_varying(sample: Sample, columns: Bools, rule: SmallCounts) -> Bools:
    """A term on which only a few patients differ from the rest would describe those patients."""
    varying = columns.copy()
    for column in np.flatnonzero(columns):
        values = sample.x[:, column]
        usual = np.sort(values)[len(values) // 2]
        varying[column] = rule.is_enough(count_patients(sample.persons[values != usual]))
    return varying
