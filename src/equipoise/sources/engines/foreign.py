"""Workbooks, and the files of SAS, Stata and SPSS, written out as CSV and then read like it."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from equipoise.errors import InputError
from equipoise.sources.dictionary import concept
from equipoise.sources.engines.failures import reading

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICS = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": "sav"}

_AMOUNTS = ("age", "value", "dose")


def sheet_names(file: Path) -> list[str]:
    with reading(str(file)), CalamineWorkbook.from_path(file) as book:
        return list(book.sheet_names)


def filled_sheets(file: Path) -> list[str]:
    with reading(str(file)), CalamineWorkbook.from_path(file) as book:
        names = [one.name for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet.name for sheet in sheets if sheet.height]
    if not filled:
        raise InputError(f"{file} is empty.")
    return filled


def write_as_csv(file: Path, sheet: str | None, target: Path) -> None:
    with reading(str(file)):
        rows = _statistics(file) if sheet is None else _sheet(file, sheet)
        with target.open("w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows(map(_spelt, row) for row in rows)


def _sheet(file: Path, name: str) -> Iterable[Sequence[Any]]:
    """A workbook stores a date as its midnight. It is a time of day if other hours are as usual."""
    with CalamineWorkbook.from_path(file) as book:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    timed = {at for row in rows for at, cell in enumerate(row) if isinstance(cell, datetime)}
    for at in timed:
        clocks = (row[at].time() for row in rows if isinstance(row[at], datetime))
        hours = Counter(clock for clock in clocks if clock == time(clock.hour))
        midnights = [row for row in rows if type(row[at]) is date]
        if len(midnights) <= 2 * max(hours.values(), default=0):
            for row in midnights:
                row[at] = datetime.combine(row[at], time())
    return rows


def _statistics(file: Path) -> Iterable[Sequence[Any]]:
    import pyreadstat

    frame, meta = getattr(pyreadstat, f"read_{STATISTICS[file.suffix.lower()]}")(str(file))
    for name, stored in meta.readstat_variable_types.items():
        if stored == "float":  # a 32-bit 0.21 would widen to 0.2099…
            frame[name] = frame[name].astype("float32").astype("str").astype(float)
    for name, labels in meta.variable_value_labels.items():
        if not concept(name).known and name.lower() not in _AMOUNTS:
            frame[name] = [labels.get(code, code) for code in frame[name]]
    yield list(frame.columns)
    yield from frame.itertuples(index=False)


def _spelt(cell: Any) -> object:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell):
        return None
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
        # 1.2340 has a decimal point whatever mark the file's text cells use; 1.234 may not.
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell < timedelta())}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell
