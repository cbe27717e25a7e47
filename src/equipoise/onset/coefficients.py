"""What the headline models learned: Wald tests, sign changes between sites, and risk curves."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from equipoise.onset.measures import Row
from equipoise.onset.models import Model, Sample
from equipoise.onset.sampling import Design
from equipoise.onset.settings import InterpretationSettings
from equipoise.onset.terms import Features
from equipoise.sources.dictionary import concept
from equipoise.stats.estimate import count_patients

_FITTED = ("combined", "physiologic", "indicators")
_COEFFICIENTS = [
    *("site", "model", "term", "label", "is_indicator", "coefficient", "standard_error", "low"),
    *("high", "p", "step", "separated", "case_patients"),
]
_CHANGES = ["model", "term", "label", "is_indicator", "positive_at", "negative_at", "p_difference"]
_CURVES = ["site", "model", "concept", "value", "log_odds", "selected", "patients"]
_CURVE_POINTS = 25


def wald_tests(
    models: list[Model], design: Design, features: Features, settings: InterpretationSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The selected terms' coefficients, and the pairs of sites at which they have opposite signs.

    `step` is a size of change to compare coefficients by: 1 for an indicator, and otherwise the
    term's standard deviation over all sites.
    """
    spread, z = features.x[design.main_rows()].std(axis=0, dtype=np.float64), ndtri(0.975)
    found = []
    for model in _headline(models, design):
        for column in np.flatnonzero(model.line.slopes):
            term, slope, error = (
                features.terms[column],
                model.line.slopes[column],
                model.errors[column],
            )
            is_indicator = term.kind == "indicator"
            found.append(
                (
                    *(
                        model.sites[0],
                        model.name,
                        term.name,
                        term.label,
                        is_indicator,
                        slope,
                        error,
                    ),
                    *(slope - z * error, slope + z * error, 2 * ndtr(-abs(slope) / error)),
                    *(
                        1.0 if is_indicator else spread[column],
                        model.separated,
                        model.case_patients,
                    ),
                )
            )
    table = pd.DataFrame(found, columns=_COEFFICIENTS)
    return table, _sign_changes(table[table["p"] < settings.alpha])


def risk_curves(
    models: list[Model],
    design: Design,
    features: Features,
    settings: InterpretationSettings,
    min_count: int,
) -> pd.DataFrame:
    """The change in log-odds from a concept's mean, over the middle 95% of a site's values."""
    samples, found = design.samples(), list[Row]()
    for model in _headline(models, design):
        if model.name == "indicators":
            continue
        places = samples[model.sites[0], design.controls, design.headline]
        sample = Sample.of(design.rows.iloc[places], features.x[places])
        for name in dict.fromkeys(concept(name).name for name in settings.curves):
            columns = [i for i, term in enumerate(features.terms) if term.input == name]
            if not columns:
                continue
            values = sample.x[:, columns[0]]
            measured = values != np.float32(features.terms[columns[0]].normal)
            by_patient = pd.Series(values[measured]).groupby(sample.patients[measured])
            if by_patient.ngroups < 2 * min_count:
                continue
            # The ends lie at least `min_count` patients in from the extremes.
            low, high = np.quantile(values[measured], [0.025, 0.975])
            low = max(low, by_patient.min().nsmallest(min_count).max())
            high = min(high, by_patient.max().nlargest(min_count).min())
            grid = np.append(values.mean(), np.linspace(low, high, _CURVE_POINTS))
            slopes = model.line.slopes[columns]
            log_odds = slopes @ [features.terms[column].from_input(grid) for column in columns]
            found += [
                {"site": model.sites[0], "model": model.name, "concept": name, "value": value}
                | {"log_odds": change, "selected": slopes.any()}
                | {"patients": count_patients(sample.patients[measured])}
                for value, change in zip(grid[1:], log_odds[1:] - log_odds[0], strict=True)
            ]
    return pd.DataFrame(found, columns=_CURVES)


def _headline(models: list[Model], design: Design) -> list[Model]:
    return [model for model in models if design.is_main(model) and model.name in _FITTED]


def _sign_changes(significant: pd.DataFrame) -> pd.DataFrame:
    found = []
    for names, sites in significant.groupby(_CHANGES[:4], sort=False):
        for low, high in combinations(sites.sort_values("coefficient").itertuples(), 2):
            if low.coefficient < 0 < high.coefficient:
                error = np.hypot(low.standard_error, high.standard_error)
                p = 2 * ndtr((low.coefficient - high.coefficient) / error)
                found.append((*names, high.site, low.site, p))
    return pd.DataFrame(found, columns=_CHANGES)
