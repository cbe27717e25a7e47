"""How the patients of each group fared beside all other patients. These are associations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats, Ints
from equipoise.regimens.cohort import Cohort
from equipoise.regimens.levels import Levels
from equipoise.regimens.outcomes import first_admissions, follow
from equipoise.regimens.settings import LevelSettings, PrognosisSettings

STAYED, TRANSPLANT = "stayed_on_one_regimen", "transplant_or_salvage"
BETTER, WORSE, UNCLEAR, UNTESTED = "better", "worse", "no clear difference", "too few patients"

_SMALL_EXPECTED_COUNT = 5


@dataclass(frozen=True)
class Comparison:
    """One group's patients against the rest. For a numeric outcome, the rates are means."""

    patients: int
    events: float = np.nan
    rate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    other_patients: float = np.nan
    other_events: float = np.nan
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
) -> pd.DataFrame:
    """A row per level, outcome and group. `decides` marks the outcome behind the verdicts.

    The paper's two outcomes count a patient in every group that they were in. Any other outcome
    counts a patient once, by first regimen.
    """
    rows, first = cohort.admissions, first_admissions(cohort.admissions)
    own = "death" if settings.outcome in (STAYED, TRANSPLANT) else settings.outcome
    course = follow(first, admissions, own, settings)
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
                label=groups["label"].to_numpy(),
                median_follow_up_days=_medians(follow_up, inside, groups["group"].to_numpy()),
            )
            tables.append(_judge(table, higher_is_better, settings))
    table = pd.concat(tables, ignore_index=True)
    keys = ["level", "outcome", "decides", "group", "label"]
    return table[[*keys, *table.columns.drop(keys)]]


def compare(values: Floats, inside: Bools, min_patients: int) -> Comparison:
    """By χ², by Fisher's exact test where a count is small, or by ranks for a numeric outcome."""
    from scipy import stats

    known = np.isfinite(values)
    own, others = values[known & inside], values[known & ~inside]
    if min(len(own), len(others)) < min_patients:
        return Comparison(len(own))
    if not np.isin(values[known], (0, 1)).all():
        ranks = stats.mannwhitneyu(own, others)
        margin = stats.t.ppf(0.975, len(own) - 1) * stats.sem(own) if len(own) > 1 else np.nan
        return Comparison(
            *(len(own), np.nan, own.mean(), own.mean() - margin, own.mean() + margin),
            *(len(others), np.nan, others.mean()),
            test="Mann-Whitney",
            p=ranks.pvalue,
            higher=ranks.statistic > len(own) * len(others) / 2,
        )
    counts = np.array([[side.sum(), len(side) - side.sum()] for side in (own, others)], int)
    exact = stats.contingency.expected_freq(counts).min() < _SMALL_EXPECTED_COUNT
    test = stats.fisher_exact(counts) if exact else stats.chi2_contingency(counts)
    events, rest = counts[0]
    low = stats.beta.ppf(0.025, events, rest + 1) if events else 0.0
    high = stats.beta.ppf(0.975, events + 1, rest) if rest else 1.0
    return Comparison(
        *(len(own), events, own.mean(), low, high),
        *(len(others), counts[1, 0], others.mean()),
        test="Fisher" if exact else "χ²",
        p=test.pvalue,
        higher=own.mean() > others.mean(),
    )


def _medians(values: Floats, inside: Bools, groups: Ints) -> list[float]:
    return [float(pd.Series(values[inside[:, group]]).median()) for group in groups]


def _judge(
    table: pd.DataFrame, higher_is_better: bool, settings: PrognosisSettings
) -> pd.DataFrame:
    from scipy.stats import false_discovery_control

    tested, higher = table["p"].notna(), table.pop("higher")
    table["q"] = np.nan
    table.loc[tested, "q"] = false_discovery_control(table.loc[tested, "p"])
    differs = table["q" if settings.correct else "p"] <= settings.alpha
    if settings.better_than == "half":
        higher = higher.where(table["events"].isna(), table["rate"] > 0.5)
    cases = [~tested, ~differs, higher == higher_is_better]
    return table.assign(verdict=np.select(cases, [UNTESTED, UNCLEAR, BETTER], WORSE))
