"""How the patients of each group fared beside all other patients. These are associations."""

from dataclasses import dataclass
from functools import partial

import ibis
import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints
from equipoise.regimens.cohort import Cohort
from equipoise.regimens.events import event_outcome
from equipoise.regimens.levels import Levels
from equipoise.regimens.outcomes import first_admissions, follow
from equipoise.regimens.settings import LevelSettings, PrognosisSettings
from equipoise.stats.multiplicity import q_values

STAYED, TRANSPLANT = "stayed_on_one_regimen", "transplant_or_salvage"
BETTER, WORSE, UNCLEAR, UNTESTED = "better", "worse", "no clear difference", "too few patients"
BY_RANKS = "Mann-Whitney"

_SMALL_EXPECTED_COUNT = 5


@dataclass(frozen=True)
class Comparison:
    """One group's patients against the rest. For a numeric outcome, the rates are means."""

    patients: int
    events: float
    other_patients: int
    other_events: float
    rate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    other_rate: float = np.nan
    test: str = ""
    p: float = np.nan
    higher: bool = False


def compare_prognosis(
    cohort: Cohort,
    admissions: pd.DataFrame,
    levels: Levels,
    settings: PrognosisSettings,
    sizes: LevelSettings,
    treatments: ibis.Table | None = None,
    measurements: ibis.Table | None = None,
) -> pd.DataFrame:
    """A row per level, outcome and group. `decides` marks the outcome behind the verdicts.

    The paper's two outcomes count a patient in every group that they were in. Any other outcome
    counts a patient once, by first regimen.
    """
    rows, first = cohort.admissions, first_admissions(cohort.admissions)
    own = "death" if settings.outcome in (STAYED, TRANSPLANT) else settings.outcome
    event = None
    if treatments is not None and measurements is not None:
        event = event_outcome(first, cohort.doses, own, treatments, measurements)
    course = follow(first, admissions, own, settings, event)
    patients = pd.Index(first["person"]).get_indexer(rows["person"])
    salvage = cohort.doses["treatment"].isin(settings.transplant_or_salvage)
    has_salvage = rows["admission"].isin(cohort.doses.loc[salvage, "admission"]).to_numpy()
    transplant = np.bincount(patients, has_salvage) > 0
    tables = []
    for level, members in levels.members.items():
        groups = levels.groups[levels.groups["level"] == level]
        ever, began = np.zeros((2, len(first), level + 1), bool)
        ever[patients, members] = began[np.arange(len(first)), members[first.index]] = True
        stayed = ever.sum(axis=1) == 1
        if settings.salvage_counts_as_change:
            related = [
                not core.isdisjoint(settings.transplant_or_salvage) for core in groups["core"]
            ]
            stayed &= ~ever[:, groups.loc[related, "group"]].any(axis=1)
        good = settings.higher_is_better and own not in ("death", "readmission")
        outcomes = [(own, course["value"].to_numpy(), began, good), (STAYED, stayed, ever, True)]
        if has_salvage.any() or settings.outcome == TRANSPLANT:
            outcomes.append((TRANSPLANT, transplant, ever, False))
        for name, values, inside, higher_is_better in outcomes:
            table = pd.DataFrame(
                compare(values * 1.0, inside[:, group], sizes.min_patients)
                for group in groups["group"]
            )
            follow_up = course["follow_up"].to_numpy()
            table = table.assign(
                level=level,
                outcome=name,
                decides=name == settings.outcome,
                group=groups["group"].to_numpy(),
                median_follow_up_days=_medians(follow_up, inside, groups["group"].to_numpy()),
            )
            tables.append(_judge(table, higher_is_better, settings))
    table = pd.concat(tables, ignore_index=True)
    keys = ["level", "outcome", "decides", "group"]
    return table[[*keys, *table.columns.drop(keys)]]


def compare(values: Floats, inside: Bools, min_patients: int) -> Comparison:
    """By χ², by Fisher's exact test where a count is small, or by ranks for a numeric outcome."""
    from scipy import stats
    from statsmodels.stats.proportion import proportion_confint
    from statsmodels.stats.weightstats import DescrStatsW

    known = np.isfinite(values)
    own, others = values[known & inside], values[known & ~inside]
    is_binary = np.isin(values[known], (0, 1)).all()
    events, other_events = (side.sum() if is_binary else np.nan for side in (own, others))
    counted = partial(Comparison, len(own), events, len(others), other_events)
    if min(len(own), len(others)) < min_patients:
        return counted()
    if is_binary:
        counts = np.array([[side.sum(), len(side) - side.sum()] for side in (own, others)], int)
        exact = stats.contingency.expected_freq(counts).min() < _SMALL_EXPECTED_COUNT
        name, test = ("Fisher", stats.fisher_exact) if exact else ("χ²", stats.chi2_contingency)
        p, higher = test(counts).pvalue, own.mean() > others.mean()
        low, high = proportion_confint(events, len(own), method="beta")
    else:
        name, (ranks, p) = BY_RANKS, stats.mannwhitneyu(own, others)
        higher = ranks > len(own) * len(others) / 2
        low, high = DescrStatsW(own).tconfint_mean() if len(own) > 1 else (np.nan, np.nan)
    return counted(own.mean(), low, high, others.mean(), name, p, higher)


def _medians(values: Floats, inside: Bools, groups: Ints) -> list[float]:
    return [float(pd.Series(values[inside[:, group]]).median()) for group in groups]


def _judge(
    table: pd.DataFrame, higher_is_better: bool, settings: PrognosisSettings
) -> pd.DataFrame:
    tested, higher = table["p"].notna(), table.pop("higher")
    table["q"] = q_values(table["p"])
    differs = table["q" if settings.correct else "p"] <= settings.alpha
    if settings.better_than == "half":
        higher = higher.where(table["events"].isna(), table["rate"] > 0.5)
    cases = [~tested, ~differs, higher == higher_is_better]
    return table.assign(verdict=np.select(cases, [UNTESTED, UNCLEAR, BETTER], WORSE))
