"""What the headline models learned: Wald tests, sign changes between sites, and risk curves."""

from itertools import combinations

import numpy as np
import pandas as pd

from equipoise.cohorts.people import Overlaps
from equipoise.disclosure.rule import SmallCounts
from equipoise.onset.models import Model, Sample
from equipoise.onset.sampling import Design
from equipoise.onset.settings import InterpretationSettings
from equipoise.onset.terms import Features
from equipoise.sources.dictionary import concept
from equipoise.stats.estimate import wald

_FITTED = ("combined", "physiologic", "indicators")
_TERM = ["model", "term", "label", "is_indicator"]
_CURVES = ["site", "model", "concept", "value", "log_odds", "selected"]
_CURVE_POINTS = 25


def wald_tests(
    models: list[Model],
    design: Design,
    features: Features,
    settings: InterpretationSettings,
    rule: SmallCounts,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The selected terms' coefficients, and the pairs of sites at which they have opposite signs.

    `step` is a size of change to compare coefficients by: 1 for an indicator, and otherwise the
    term's standard deviation over all sites.
    """
    main = design.main_rows()
    counted = (
        main & design.rows["site"].isin(design.distinct(design.rows.loc[main, "site"])).to_numpy()
    )
    spread, found = features.x[counted].std(axis=0, dtype=np.float64), []
    for model in _headline(models, design, rule):
        for column in np.flatnonzero(model.line.slopes):
            term = features.terms[column]
            is_indicator = term.kind == "indicator"
            names = (model.train_site, model.name, term.name, term.label, is_indicator)
            step = 1.0 if is_indicator else spread[column]
            found.append(
                (*names, step, model.separated, model.line.slopes[column], model.errors[column])
            )
    estimate = ["coefficient", "standard_error"]
    table = pd.DataFrame(found, columns=["site", *_TERM, "step", "separated", *estimate])
    table = table.assign(**wald(*table[estimate].to_numpy(float).T)._asdict())
    return table, _sign_changes(table[table["p"] < settings.alpha], design.overlaps)


def risk_curves(
    models: list[Model],
    design: Design,
    features: Features,
    settings: InterpretationSettings,
    rule: SmallCounts,
) -> pd.DataFrame:
    """The change in log-odds from a concept's mean, over the middle 95% of a site's values."""
    samples, found = design.samples(), []
    for model in _headline(models, design, rule):
        if model.name == "indicators":
            continue
        places = samples[model.train_site, design.controls, design.headline]
        sample = Sample.of(design.rows.iloc[places], features.x[places])
        for name in dict.fromkeys(concept(name).name for name in settings.curves):
            columns = [i for i, term in enumerate(features.terms) if term.input == name]
            if not columns:
                continue
            values = sample.x[:, columns[0]]
            measured = values != np.float32(features.terms[columns[0]].normal)
            inner = rule.inner_range(values[measured], sample.persons[measured])
            if inner is None:
                continue
            low, high = np.quantile(values[measured], [0.025, 0.975])
            low, high = max(low, inner[0]), min(high, inner[1])
            grid = np.append(values.mean(), np.linspace(low, high, _CURVE_POINTS))
            slopes = model.line.slopes[columns]
            log_odds = slopes @ [features.terms[column].from_input(grid) for column in columns]
            found += [
                (model.train_site, model.name, name, value, change, slopes.any())
                for value, change in zip(grid[1:], log_odds[1:] - log_odds[0], strict=True)
            ]
    return pd.DataFrame(found, columns=_CURVES)


def _headline(models: list[Model], design: Design, rule: SmallCounts) -> list[Model]:
    """A model of only a few cases describes those patients."""
    fitted = [model for model in models if design.is_main(model) and model.name in _FITTED]
    return [model for model in fitted if rule.is_enough(model.case_patients)]


def _sign_changes(significant: pd.DataFrame, overlapping: Overlaps) -> pd.DataFrame:
    """The test of a difference needs independent samples."""
    found = [
        (
            *names,
            high.site,
            low.site,
            high.coefficient - low.coefficient,
            np.hypot(low.standard_error, high.standard_error),
        )
        for names, sites in significant.groupby(_TERM, sort=False)
        for low, high in combinations(sites.sort_values("coefficient").itertuples(), 2)
        if low.coefficient < 0 < high.coefficient and high.site not in overlapping[low.site]
    ]
    table = pd.DataFrame(found, columns=[*_TERM, "positive_at", "negative_at", "gap", "error"])
    tests = wald(table.pop("gap").to_numpy(float), table.pop("error").to_numpy(float))
    return table.assign(p_difference=tests.p)
