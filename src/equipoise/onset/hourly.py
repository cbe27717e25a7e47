"""What a ward would see: the headline models scored at every hour at risk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import ibis
import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints
from equipoise.onset.evaluation import KEYS, has_both_outcomes, pair_keys, unseen
from equipoise.onset.measures import Predictions, Row, frame, with_interval
from equipoise.onset.models import BASELINE, Line, Model, Sample
from equipoise.onset.sampling import HOURLY, Design, hours_at_risk
from equipoise.onset.settings import EvaluationSettings
from equipoise.onset.terms import Features, Term, term_values
from equipoise.progress import parallel_map, track
from equipoise.stats.calibration import Calibration, fit_isotonic, net_benefit
from equipoise.stats.estimate import count_patients, proportion
from equipoise.stats.logistic import fit_logistic

_HOURS_IN_MEMORY = 700_000
TABLES = ("performance", "alerts", "calibration", "benefit")


@dataclass(frozen=True)
class WardView:
    """Tables that start with the evaluation's `KEYS`."""

    performance: pd.DataFrame
    alerts: pd.DataFrame
    calibration: pd.DataFrame
    benefit: pd.DataFrame


def calibrate_hourly(
    models: list[Model], design: Design, features: Features, min_count: int
) -> list[Model]:
    """The headline models, calibrated at their own site to the risk of onset within the horizon.

    A sample of cases and controls has a risk of its own making, which no ward would see.
    """
    samples = design.samples()

    def recalibrate(model: Model) -> Model:
        places = samples[model.sites[0], HOURLY, design.headline]
        rows = design.rows.iloc[places]
        sample, weights = Sample.of(rows, features.x[places]), rows["weight"].to_numpy()
        if model.name == BASELINE:
            # Matching leaves the clock nothing to learn; over all hours it may have something.
            clock = features.columns(BASELINE)
            fit, slopes = fit_logistic(sample.x[:, clock], sample.y, weights), np.zeros(len(clock))
            slopes[clock] = fit.coefficients[1:]
            model = replace(model, line=Line(fit.coefficients[0], slopes))

        def calibration(line: Line, left_out: int) -> Calibration:
            used = sample.folds != left_out
            columns = (line.score(sample.x)[used], sample.y[used], sample.patients[used])
            return fit_isotonic(*columns, min_count, weights[used])

        others = {
            fold: (line, calibration(line, fold))
            for fold in np.unique(sample.folds).tolist()
            for line, _ in [model.for_fold(fold)]
            if model.without_fold
        }
        return replace(model, calibration=calibration(model.line, -1), without_fold=others)

    return parallel_map(recalibrate, list(filter(design.is_main, models)), "Calibrating to hours")


def evaluate_hourly(
    models: list[Model],
    design: Design,
    features: Features,
    measurements: ibis.Table,
    settings: EvaluationSettings,
    min_count: int,
) -> WardView:
    """Every model at every site, hour by hour; out of fold at its own site."""
    results = [
        result
        for _, stays in design.stays.groupby("site")
        for result in _at_site(models, stays, design, features, measurements, settings, min_count)
    ]
    rows = {name: [row for result in results for row in result.get(name, ())] for name in TABLES}
    return WardView(**{name: frame(found, KEYS) for name, found in rows.items()})


def _at_site(
    models: list[Model],
    stays: pd.DataFrame,
    design: Design,
    features: Features,
    measurements: ibis.Table,
    settings: EvaluationSettings,
    min_count: int,
) -> list[dict[str, list[Row]]]:
    site = stays["site"].iloc[0]
    place, hour, y = hours_at_risk(stays, design.headline, design.first_hour)
    folds, patients = stays["fold"].to_numpy()[place], pd.factorize(stays["patient"])[0][place]
    own = [folds if site in model.sites and model.without_fold else None for model in models]
    scorers = [partial(_scores, *pair) for pair in zip(models, own, strict=True)]
    scores = score_hours(scorers, features.terms, measurements, stays, place, hour)

    def measure(task: tuple[Model, Floats, Ints | None]) -> dict[str, list[Row]]:
        model, score, strata = task
        inflation = 1.0 if strata is None else model.inflation
        made = Predictions(score, model.risks(score, strata), y, patients, strata, inflation)
        kept = unseen(stays["patient"], model, site, design)[place]
        made = made if kept.all() else made.take(kept)
        if not has_both_outcomes(made.y, made.patients):
            return {}
        keys = pair_keys(model, site, design)
        tables = ward_measures(made, place[kept], settings, min_count)
        return {name: [keys | row for row in rows] for name, rows in tables.items()}

    return parallel_map(measure, list(zip(models, scores, own, strict=True)), "Counting alerts")


def score_hours(
    scorers: Sequence[Callable[[Floats, slice], Floats]],
    terms: Sequence[Term],
    measurements: ibis.Table,
    stays: pd.DataFrame,
    place: Ints,
    hour: Floats,
) -> Floats:
    """A row of scores for each scorer, which is given some hours' terms and their places."""
    scores = np.empty((len(scorers), len(place)), np.float32)
    for start in track(range(0, len(place), _HOURS_IN_MEMORY), "Scoring every hour"):
        rows = slice(start, start + _HOURS_IN_MEMORY)
        first, last = place[rows][[0, -1]]
        x = term_values(
            terms, measurements, stays.iloc[first : last + 1], place[rows] - first, hour[rows]
        )
        for own, scorer in zip(scores, scorers, strict=True):
            own[rows] = scorer(x, rows)
    return scores


def ward_measures(
    made: Predictions, stay: Ints, settings: EvaluationSettings, min_count: int
) -> dict[str, list[Row]]:
    """The rows of each of `TABLES`, from predictions in order of stay and hour."""
    overall = {"observed_to_expected": made.y.sum() / made.risk.sum(), "hours": len(made.y)}
    thresholds = np.unique(settings.risk_thresholds)
    benefits = net_benefit(made.risk, made.y, thresholds)
    share = made.y.mean()
    return {
        "performance": [made.headline() | overall | made.sizes()],
        "alerts": [
            {"target_sensitivity": level} | _alerts(made, made.ranking.flagged(level), stay)
            for level in settings.sensitivities
        ],
        "calibration": made.calibration_curve(settings.calibration_groups, min_count),
        "benefit": [
            {
                "threshold": threshold,
                "net_benefit": benefit,
                "alert_always": share - (1 - share) * threshold / (1 - threshold),
                "case_patients": count_patients(made.patients[made.y & (made.risk >= threshold)]),
            }
            for threshold, benefit in zip(thresholds, benefits, strict=True)
        ],
    }


def _alerts(made: Predictions, flagged: Bools, stay: Ints) -> Row:
    """An alert is the first of a run of flagged hours."""
    continues = np.append(False, flagged[:-1] & (stay[1:] == stay[:-1]))
    per_100_days = 2400 / len(flagged)
    return {
        "sensitivity": flagged[made.y].mean(),
        **with_interval("ppv", proportion(made.y[flagged], made.patients[flagged]), made.inflation),
        "alerts_per_100_days": np.count_nonzero(flagged & ~continues) * per_100_days,
        "flagged_hours_per_100_days": np.count_nonzero(flagged) * per_100_days,
        "case_patients": count_patients(made.patients[flagged & made.y]),
    }


def _scores(model: Model, folds: Ints | None, x: Floats, rows: slice) -> Floats:
    return model.scores(x, None if folds is None else folds[rows])
