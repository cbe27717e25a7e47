"""Every model on every site."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from equipoise.model import Bools, Ints
from equipoise.onset.groups import patient_groups
from equipoise.onset.measures import Predictions, Row, frame
from equipoise.onset.models import Model, Sample
from equipoise.onset.overlap import validity
from equipoise.onset.sampling import Design
from equipoise.onset.settings import EvaluationSettings
from equipoise.onset.terms import Features
from equipoise.progress import parallel_map
from equipoise.stats.estimate import count_patients

POOLED = "all other sites"
KEYS = ["train_site", "test_site", "model", "horizon", "controls", "validity"]
# Each pair is (model, reference). The last is the first turned round: what indicators add.
_CONTRASTS = (
    ("physiologic", "combined"),
    ("adjusted", "combined"),
    ("indicators", "combined"),
    ("adjusted", "physiologic"),
    ("combined", "physiologic"),
)
_FEWEST_PATIENTS = 3


@dataclass(frozen=True)
class Evaluation:
    """Tables that start with `KEYS`. Curves and subgroups are for the headline horizon."""

    performance: pd.DataFrame
    differences: pd.DataFrame
    curves: pd.DataFrame
    subgroups: pd.DataFrame
    pairs: pd.DataFrame
    """For each pair of sites, the shared patients who left the test site."""
    controls: str
    headline: int

    def main(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of the headline horizon under the configured controls."""
        return table[(table["controls"] == self.controls) & (table["horizon"] == self.headline)]


@dataclass
class _Rows:
    performance: list[Row] = field(default_factory=list)
    differences: list[Row] = field(default_factory=list)
    curves: list[Row] = field(default_factory=list)
    subgroups: list[Row] = field(default_factory=list)
    pairs: list[Row] = field(default_factory=list)


def evaluate_models(
    models: list[Model],
    design: Design,
    features: Features,
    settings: EvaluationSettings,
    min_count: int,
) -> Evaluation:
    """Out of fold at a model's own site. A pooled model meets only the site that it lacks."""
    families: dict[tuple[tuple[str, ...], str, int], list[Model]] = {}
    for model in models:
        families.setdefault((model.sites, model.controls, model.horizon), []).append(model)
    samples = design.samples()
    groups = patient_groups(design.stays, settings.age_limits, min_count).set_axis(
        design.stays["stay"]
    )

    def evaluate(task: tuple[list[Model], str]) -> _Rows:
        family, site = task
        first, found = family[0], _Rows()
        keys = pair_keys(first, site, design)
        is_main = design.is_main(first)
        places = samples[site, first.controls, first.horizon]
        places = places[unseen(design.rows["patient"].iloc[places], first, site, design)]
        rows = design.rows.iloc[places]
        sample = Sample.of(rows, features.x[places])
        enough = has_both_outcomes(sample.y, sample.patients)
        if is_main:
            patients = design.stays.loc[design.stays["site"] == site, "patient"].drop_duplicates()
            shared = int((~unseen(patients, first, site, design)).sum())
            found.pairs.append(keys | {"shared_patients": shared, "evaluated": enough})
        if not enough:
            return found

        internal = keys["validity"] == "internal"
        made = {model.name: Predictions.of(model, sample, internal) for model in family}
        for model in family:
            own, predictions = keys | {"model": model.name}, made[model.name]
            found.performance.append(
                own | predictions.summary(settings) | _about(model, sample, internal, settings)
            )
            if is_main:
                curve = predictions.calibration_curve(settings.calibration_groups, min_count)
                found.curves += [own | point for point in curve]
                found.subgroups += [
                    own | row for row in by_group(predictions, groups.loc[rows["stay"]])
                ]
        found.differences += [keys | row for row in _differences(made, internal)]
        return found

    tasks = [
        (family, site)
        for (sites, *when), family in families.items()
        for site, *then in samples
        if then == when and (len(sites) == 1 or site not in sites)
    ]
    results = parallel_map(evaluate, tasks, "Evaluating models")
    tables = {
        name: frame([row for result in results for row in getattr(result, name)], KEYS)
        for name in vars(_Rows())
    }
    return Evaluation(**tables, controls=design.controls, headline=design.headline)


def pair_keys(model: Model, test_site: str, design: Design) -> Row:
    train_site = model.sites[0] if len(model.sites) == 1 else POOLED
    kind = validity(design.stays, model.sites, test_site)
    values = (train_site, test_site, model.name, model.horizon, model.controls, kind)
    return dict(zip(KEYS, values, strict=True))


def unseen(patients: pd.Series, model: Model, test_site: str, design: Design) -> Bools:
    """At another site, the patients who are not in the model's own cohorts too."""
    if test_site in model.sites:
        return np.ones(len(patients), bool)
    seen = design.stays.loc[design.stays["site"].isin(model.sites), "patient"]
    return np.asarray(~patients.isin(seen))


def has_both_outcomes(y: Bools, patients: Ints) -> bool:
    return min(count_patients(patients[y]), count_patients(patients[~y])) >= _FEWEST_PATIENTS


def by_group(predictions: Predictions, groups: pd.DataFrame) -> list[Row]:
    """Performance within each level of each column of `groups`, which has a row per prediction."""
    rows = []
    for variable, levels in groups.items():
        if levels.nunique() < 2:
            continue
        for level in levels.cat.remove_unused_categories().cat.categories:
            part = predictions.take((levels == level).to_numpy())
            row = {"variable": variable, "level": level, **part.sizes()}
            if has_both_outcomes(part.y, part.patients):
                row |= part.headline() | {"observed_to_expected": part.y.sum() / part.risk.sum()}
            rows.append(row)
    return rows


def _about(model: Model, sample: Sample, internal: bool, settings: EvaluationSettings) -> Row:
    in_sample = Predictions.of(model, sample, internal=False).headline() if internal else {}
    return {
        **{
            f"{name}_in_sample": in_sample.get(name, np.nan) for name in ("auroc", "auprc", "brier")
        },
        "train_case_patients": model.case_patients,
        "variables": model.variables,
        "few_cases": model.case_patients < settings.cases_per_variable * max(model.variables, 1),
        "empty": model.variables == 0,
        "separated": model.separated,
    }


def _differences(made: dict[str, Predictions], internal: bool) -> list[Row]:
    rows = []
    for name, reference in _CONTRASTS:
        row: Row = {"model": name, "reference": reference}
        for area, estimate in made[name].areas.items():
            # What sets two similar models apart may be all noise, so it gets the full doubling.
            gap = estimate.minus(made[reference].areas[area], 2.0 if internal else 1.0)
            row |= dict(zip((area, f"{area}_low", f"{area}_high"), gap, strict=True))
        rows.append(row | made[name].sizes())
    return rows
