"""Exhibits about predictions, with the rule for blanking them."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from equipoise.report.formats import listing
from equipoise.report.legacy import Exhibit

_OUTCOME_COUNTS = ("case_patients", "control_patients")
# Every other number in such a table is computed from the patients that it counts.
_SETTINGS = {"horizon", "group", "threshold", "target_sensitivity", "alert_always", "variables"}


def results_exhibit(
    name: str,
    title: str,
    caption: str,
    table: pd.DataFrame,
    draw: Callable[[pd.DataFrame], Any] | None = None,
    view: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
) -> Exhibit:
    """A row that rests on too few cases or controls loses all of its results."""
    results = [column for column in table.select_dtypes("number") if column not in _SETTINGS]
    counts = {column: results for column in _OUTCOME_COUNTS if column in table}
    if "train_case_patients" in table:
        counts["train_case_patients"] = []
    return Exhibit(name, title, caption, table, counts, draw, view)


def shown(table: pd.DataFrame, min_count: int) -> pd.DataFrame:
    """The rows that sentences and metrics may quote."""
    return table[table[list(_OUTCOME_COUNTS)].min(axis=1) >= min_count] if len(table) else table


def few_cases_note(main: pd.DataFrame, cases_per_variable: float) -> str:
    """For a caption, from the headline rows of the performance table."""
    sites = main.loc[main["few_cases"] & (main["model"] != "time"), "train_site"]
    if sites.empty:
        return ""
    return (
        f" Models trained at {listing(sites)} have fewer than {cases_per_variable:g} cases per "
        "selected variable, so their choice of variables and their results are unstable."
    )
