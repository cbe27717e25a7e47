"""Outcomes by group, and groups by site."""

from collections.abc import Sequence

import pandas as pd

from equipoise.cohorts.flow import cohort_sizes
from equipoise.disclosure.summary import Sum, Summary, Table
from equipoise.regimens.levels import Levels
from equipoise.regimens.prognosis import STAYED
from equipoise.regimens.summaries.sizes import GROUP, across_levels, with_lineage

_EVENTS = ["events", "non_events", "other_events", "other_non_events"]
_FROM_EVENTS = [*_EVENTS, "rate", "low", "high", "other_rate", "p"]
_PATIENTS = ["patients", "other_patients"]
_FROM_SITE_COUNTS = ["admissions", "share", "adjusted_share", "low", "high", "p"]


def summarise_prognosis(prognosis: pd.DataFrame, levels: Levels, sizes: Summary) -> Summary:
    """The others' counts give the totals, and with them a group's own: so they go together."""
    in_group = levels.groups[GROUP].assign(_in_group=levels.groups["patients"])
    rows = _without_q(with_lineage(prognosis, levels).merge(in_group), ["level", "outcome"])
    rows = rows.assign(
        non_events=rows["patients"] - rows["events"],
        other_non_events=rows["other_patients"] - rows["other_events"],
        _followed=rows["patients"],
    ).astype(dict.fromkeys(_EVENTS, "Int64"))
    counts = dict.fromkeys(_EVENTS, _FROM_EVENTS) | {"_followed": ["median_follow_up_days"]}
    counts |= {name: [*_PATIENTS, *_FROM_EVENTS] for name in _PATIENTS}
    table = Table("prognosis", rows, counts)
    row, is_whole_group = [*GROUP, "outcome"], rows["patients"] == rows["_in_group"]
    sums = [
        Sum([table.cells(name, row) for name in _EVENTS[:2]], table.cells("patients", row)),
        Sum(
            [table.cells("patients", row, is_whole_group)], sizes["groups"].cells("patients", GROUP)
        ),
    ]
    exact = [table.cells("non_events", where=rows["chosen"])]
    implied = [
        table.cells(x, where=rows[x].eq(0).fillna(False) & joins_a_zero(rows, x))
        for x in _EVENTS[:2]
    ]
    further = Summary([], sums, exact, after=[sizes], implied=implied)
    return across_levels(table, ["patients", "events"], ["outcome"]) + further


def joins_a_zero(rows: pd.DataFrame, count: str) -> pd.Series:
    """Where the count is known to be 0 in the group that a row's group joins, and so in its own.

    Who stayed in the larger group may still have changed between its parts.
    """
    own, parent = (
        pd.MultiIndex.from_frame(rows[["outcome", *keys]]) for keys in (GROUP, ["coarser", "joins"])
    )
    follows = (rows["outcome"] != STAYED) | (count == "events")
    return follows & parent.isin(own[rows[count].eq(0).fillna(False)])


def summarise_sites(by_site: pd.DataFrame, cohort: Summary, sizes: Summary) -> Summary:
    """An adjusted share lies close to the share seen, so it is blank with it."""
    rows = _without_q(by_site.assign(level=sizes.facts["chosen"]), ["level"])
    table = Table("site_variation", rows, {"patients": _FROM_SITE_COUNTS})
    counts = ["admissions", "patients"]
    sums = [
        Sum([table.cells(counts, GROUP)], sizes["groups"].cells(counts, GROUP)),
        Sum([table.cells(counts, ["site"])], cohort_sizes(cohort["flow"])),
    ]
    return Summary([table], sums, after=[cohort, sizes])


def _without_q(rows: pd.DataFrame, family: Sequence[str]) -> pd.DataFrame:
    """A q is a multiple of one p of its family, and would give that p away if it is blank.

    So the report gets the row of that p, `q_from`, and the multiple, `q_times`.
    """
    rows = rows.reset_index(drop=True)
    source = rows.dropna(subset="q").groupby([*family, "q"])["p"].transform("idxmax")
    times = (rows["q"] / source.map(rows["p"])).fillna(1)
    return rows.drop(columns="q").assign(q_from=source.astype("Int64"), q_times=times)
