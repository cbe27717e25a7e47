"""Blanks each small count, what would reveal it, and what it could be worked out from."""

from collections.abc import Iterator

import pandas as pd

from equipoise.disclosure.equations import Cell, Equations
from equipoise.disclosure.rule import SmallCounts
from equipoise.disclosure.summary import Shared, Summary, Table


def blank_small_counts(summary: Summary, rule: SmallCounts) -> Shared:
    blanks, tables = _blanks(summary, rule), {}
    for table in summary.tables:
        rows = table.rows.copy()
        for name, blank in blanks[table.name].items():
            is_whole = rows[name].dtype.kind in "iub"
            rows[name] = (rows[name].convert_dtypes() if is_whole else rows[name]).mask(blank)
        public = [name for name in rows if not str(name).startswith("_")]
        tables[table.name] = rows[public].reset_index(drop=True)
    return Shared(tables, summary.facts)


def _blanks(summary: Summary, rule: SmallCounts) -> dict[str, dict[str, pd.Series]]:
    """By table and column, the rows that are blank. Earlier summaries keep theirs."""
    blanks = {name: own for each in summary.after for name, own in _blanks(each, rule).items()}
    settled = set(blanks)
    blanks |= {table.name: _small(table, rule) for table in summary.tables}
    everything = list(_with_earlier(summary))
    tables = {table.name: table for each in everything for table in each.tables}

    def is_blank(cell: Cell) -> bool:
        column = blanks[cell.table].get(cell.column)
        return column is not None and bool(column.at[cell.row])

    def hide(cell: Cell) -> list[Cell]:
        table = tables[cell.table]
        holding = [group for group in _groups(table).values() if cell.column in group]
        columns = min(holding, key=len, default={cell.column})
        for name in columns:
            column = blanks[cell.table].setdefault(name, pd.Series(False, table.rows.index))
            column.at[cell.row] = True
        return [cell._replace(column=name) for name in sorted(columns)]

    if summary.sums and rule.min_count > 1:
        Equations(everything, tables).protect(rule, is_blank, hide, settled)
    return blanks


def _small(table: Table, rule: SmallCounts) -> dict[str, pd.Series]:
    blank: dict[str, pd.Series] = {}
    for count, columns in _groups(table).items():
        small = rule.is_small(table.rows[count].astype(float))
        blank |= {name: small | blank.get(name, False) for name in columns}
    return blank


def _groups(table: Table) -> dict[str, set[str]]:
    """What goes with each count. A count of a part of its patients goes too."""
    return {
        count: {count, *revealing}
        | {part for part, own in table.counts.items() if own and set(own) < set(revealing)}
        for count, revealing in table.counts.items()
    }


def _with_earlier(summary: Summary) -> Iterator[Summary]:
    for earlier in summary.after:
        yield from _with_earlier(earlier)
    yield summary
