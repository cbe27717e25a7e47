"""Table 1 on the page: a column for each group."""

from functools import partial
from typing import Any

import pandas as pd

from equipoise.cohorts.table_one import NO, SIZE, YES
from equipoise.report.formats import number, percent, records
from equipoise.report.section import Exhibit


def table_one_exhibit(name: str, table: pd.DataFrame) -> Exhibit:
    """From the shared table of `cohorts.table_one`."""
    *keys, _, _, unit = table.columns[: table.columns.get_loc("patients")]
    is_level, counts = table["level"].notna(), table[unit].astype(float)
    known = counts.mask(is_level).groupby((~is_level).cumsum()).transform("max")
    table = table.copy()
    table.insert(len(keys) + 4, "percent", (100 * counts / known).where(is_level))
    return Exhibit(name, table, view=partial(_side_by_side, keys=keys, unit=unit))


def _side_by_side(table: pd.DataFrame, keys: list[str], unit: str) -> pd.DataFrame:
    """The last key gives the columns, and any before it start the rows."""
    *outer, inner = keys
    categorical = set(table.loc[table["level"].notna(), "variable"])
    lines = [
        {key: row[key] for key in keys} | {" ": label, "text": text}
        for row in records(table)
        for label, text in _lines(row, unit, row["variable"] in categorical).items()
    ]
    cells = pd.DataFrame(lines)
    order = {name: place for place, name in enumerate(dict.fromkeys(cells[" "]))}
    wide = cells.pivot(index=[*outer, " "], columns=inner, values="text")
    wide = wide[cells[inner].unique()].fillna("–").reset_index()
    wide = wide.sort_values([*outer, " "], key=lambda x: x.map(order) if x.name == " " else x)
    return wide.rename(columns={name: name.capitalize() for name in outer})


def _lines(row: dict[str, Any], unit: str, is_categorical: bool) -> dict[str, str]:
    variable, level = row["variable"], row["level"]
    if variable == SIZE:
        return {name.capitalize(): number(row[name]) for name in (unit, "patients")}
    if not is_categorical:
        median, low, high = (number(row[name]) for name in ("median", "q25", "q75"))
        return {variable: median and f"{median} ({low} to {high})"}
    if pd.isna(level) or level == NO:
        return {}
    share = percent(row["percent"] / 100)
    label = variable if level == YES else f"{variable}: {level}"
    return {label: number(row[unit]) + (share and f" ({share})")}
