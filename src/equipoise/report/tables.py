"""Tables as text: for the page, and for spreadsheets."""

from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from equipoise.report.formats import number

_ROWS_ON_PAGE = 150
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class PageTable(BaseModel):
    columns: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    total_rows: int


def page_table(table: pd.DataFrame) -> PageTable:
    shown = table.head(_ROWS_ON_PAGE)
    return PageTable(
        columns=[str(column) for column in table.columns],
        numeric=[dtype.kind in "iuf" for dtype in table.dtypes],
        rows=[[number(cell) for cell in row] for row in shown.itertuples(index=False)],
        total_rows=len(table),
    )


def write_csv(table: pd.DataFrame, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = [name for name, dtype in table.dtypes.items() if dtype.kind == "O"]
    safe = table.copy()
    for name in texts:
        safe[name] = table[name].astype(object).map(_inert)
    safe.rename(columns=_inert).to_csv(file, index=False, lineterminator="\n")


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
