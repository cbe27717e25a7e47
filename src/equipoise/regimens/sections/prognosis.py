"""How each regimen's patients fared."""

from functools import partial

import numpy as np
import pandas as pd

from equipoise.regimens.figures.prognosis import draw_outcomes, draw_sankey
from equipoise.regimens.levels import Levels
from equipoise.regimens.outcomes import outcome_name
from equipoise.regimens.prognosis import BETTER, STAYED, TRANSPLANT, UNTESTED, WORSE
from equipoise.regimens.sections.wording import headed, number, percent, probability
from equipoise.regimens.settings import PrognosisSettings
from equipoise.regimens.tree import Tree
from equipoise.report.formats import listing
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

# The others' counts would give a group's by subtraction, so they go together.
_COUNTED = ["events", "non_events", "other_events", "other_non_events"]
_REVEALING = [*_COUNTED, "rate", "low", "high", "other_rate", "p", "q"]
_COUNTS = dict.fromkeys(_COUNTED, _REVEALING) | {
    "patients": [*_REVEALING, "other_patients", "median_follow_up_days"],
    "other_patients": _REVEALING,
    "group_patients": ["label"],
}


def prognosis_section(
    prognosis: pd.DataFrame,
    tree: Tree,
    levels: Levels,
    settings: PrognosisSettings,
    context: ReportContext,
) -> Section:
    sizes = levels.groups[["level", "group", "patients"]].rename(
        columns={"patients": "group_patients"}
    )
    table = prognosis.merge(sizes).assign(
        chosen=lambda rows: rows["level"] == levels.chosen,
        non_events=lambda rows: rows["patients"] - rows["events"],
        other_non_events=lambda rows: rows["other_patients"] - rows["other_events"],
    )
    table = table.astype(dict.fromkeys([*_COUNTED, "other_patients"], "Int64"))
    name, by_first = outcome_name(settings), settings.outcome not in (STAYED, TRANSPLANT)
    counted = "once, by first regimen" if by_first else "in every group that they were in"
    judged = table["decides"] & table["chosen"] & (table["verdict"] != UNTESTED)
    main = Exhibit(
        "prognosis",
        f"Outcome by regimen: {name}",
        f"Each patient counts {counted}. Marks are the groups' outcomes with 95% intervals, and "
        "ticks those of all other patients. Regimens are chosen for a reason, so a difference is "
        "an association and not the regimen's effect. Follow-up runs to the last discharge or a "
        "recorded death; events after a patient's records end are not seen. Rates from too few "
        "patients or events are not shown.",
        table[table["decides"]],
        _COUNTS,
        partial(draw_outcomes, name=name) if judged.any() else None,
        _view,
    )
    others = Exhibit(
        "other_outcomes",
        "The paper's outcomes" if by_first else "Further outcomes",
        'The paper calls staying on one regimen "responsive", though a patient who dies after one '
        'cycle also stays on it. Its "transplant" includes salvage drugs, so salvage groups have '
        "it by definition. For these two, a patient counts in every group that they were in.",
        table[~table["decides"]],
        _COUNTS,
        view=partial(_view, by_outcome=True),
    )
    shown = main.shareable(context.min_count).query("chosen")
    tested = shown[shown["verdict"] != UNTESTED]
    limit = f"No regimen group has enough patients with a known outcome ({name}) to compare."
    sankey = [_sankey(table, tree, levels, name)] if len(levels.members) > 1 else []
    return Section(
        context,
        "Prognosis",
        [main, *sankey, others],
        findings=[_finding(tested, name, by_first)] if len(tested) else [],
        limits=_short_follow_up(tested, settings) if len(tested) else [limit],
        methods=[_methods(settings, name, counted)],
        departures=_departures(settings, name, by_first),
        metrics={f"regimens/{v}_groups": (shown["verdict"] == v).sum() for v in (BETTER, WORSE)},
    )


def _finding(tested: pd.DataFrame, name: str, by_first: bool) -> str:
    regimen = "first regimen" if by_first else "regimen"
    clear = tested[tested["verdict"].isin([BETTER, WORSE])].dropna(subset="label").sort_values("p")
    if clear.empty:
        is_small = tested["patients"].min() < 200
        small = "; groups this small can hide large differences" if is_small else ""
        return (
            f"By {regimen}, no group of the {len(tested)} tested differed clearly from the other "
            f"patients in {name}{small}."
        )
    parts = []
    for verdict, rows in clear.groupby("verdict"):
        top, *rest = rows.sort_values("rate", key=pd.isna, kind="stable").itertuples()
        show = number if top.test == "Mann-Whitney" else percent
        text = f"{verdict} with {top.label}"
        if pd.notna(top.rate):
            text += (
                f" ({show(top.rate)}, 95% CI {show(top.low)} to {show(top.high)}, against "
                f"{show(top.other_rate)} in the others)"
            )
        parts.append(listing([text, *(row.label for row in rest)], most=2))
    return (
        f"By {regimen}, the outcome ({name}) was {'; and '.join(parts)}. This is an unadjusted "
        "association, not an effect of treatment."
    )


def _short_follow_up(tested: pd.DataFrame, settings: PrognosisSettings) -> list[str]:
    longest = tested["median_follow_up_days"].max()
    if settings.outcome != "death" or not longest < settings.death_days:
        return []
    return [
        f"Median follow-up was at most {longest:.0f} days in each tested group, so deaths within "
        f"{settings.death_days:g} days are undercounted unless the source records them after "
        "discharge."
    ]


def _view(table: pd.DataFrame, by_outcome: bool = False) -> pd.DataFrame:
    shown = table[table["chosen"] & (table["verdict"] != UNTESTED)].dropna(subset="label")
    show = number if (shown["test"] == "Mann-Whitney").any() else percent
    shown = shown.assign(
        outcome=shown["outcome"].str.replace("_", " "),
        q=shown["q"].map(probability),
        **{name: shown[name].map(show, na_action="ignore") for name in ("rate", "other_rate")},
    )
    headings = {"outcome": "Outcome"} if by_outcome else {}
    headings |= {
        "label": "Regimen",
        "patients": "Patients",
        "rate": "Group",
        "other_rate": "Others",
    }
    if not by_outcome and shown["median_follow_up_days"].notna().any():
        headings["median_follow_up_days"] = "Median follow-up (days)"
    return headed(shown, headings | {"test": "Test", "q": "q", "verdict": "Verdict"})


def _sankey(prognosis: pd.DataFrame, tree: Tree, levels: Levels, name: str) -> Exhibit:
    order, parts = sorted(levels.members, reverse=True), []
    for level, coarser in zip(order, [*order[1:], None], strict=True):
        rows = tree.branches(level)[["group"]].assign(level=level, joins=pd.NA)
        if coarser:
            first = np.unique(levels.members[level], return_index=True)[1]
            rows["joins"] = levels.members[coarser][first][rows["group"] - 1]
        parts.append(rows.astype({"joins": "Int64"}))
    table = pd.concat(parts).merge(
        levels.groups[["level", "group", "label", "admissions", "patients"]]
    )
    table = table.merge(prognosis.loc[prognosis["decides"], ["level", "group", "verdict"]])
    return Exhibit(
        "sankey",
        "How groups merge, coloured by prognosis",
        f"Read from left to right: as the level falls, groups merge. A band's width is its "
        f"admissions, and its colour the verdict on {name} at that level. A group without a name "
        "keeps the one on its left. Hairlines are groups of too few patients to show.",
        table,
        counts={"patients": ["label", "admissions"]},
        draw=partial(draw_sankey, chosen=levels.chosen),
    )


def _methods(settings: PrognosisSettings, name: str, counted: str) -> str:
    corrected = " after Benjamini-Hochberg correction within the level" if settings.correct else ""
    reference = "the other patients" if settings.better_than == "others" else "a rate of one half"
    survivors = ""
    if settings.outcome == "readmission" or settings.survivors_only:
        survivors = " Patients who died in that admission were left out."
    return (
        f"The outcome was {name}, with each patient counted {counted}.{survivors} Each group was "
        "compared with all other patients by χ² with continuity correction, by Fisher's exact test "
        "where an expected count was below 5, or by the Mann-Whitney test for a numeric outcome. A "
        f"group with p ≤ {settings.alpha:g}{corrected} was called better or worse against "
        f"{reference}. Patients without a recorded event were counted as having none."
    )


def _departures(settings: PrognosisSettings, name: str, by_first: bool) -> list[str]:
    departures = {
        f"Prognosis rests on {name} by first regimen; the paper's rests on staying on one "
        "regimen.": by_first,
        "Better means better than the other patients; in the paper it means a rate over "
        "50%.": settings.better_than == "others",
        "Tests of prognosis are corrected for the number of groups.": settings.correct,
    }
    return [text for text, applies in departures.items() if applies]
