"""Matching a table's columns to those that a format asks for."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

import ibis

from equipoise.errors import InputError
from equipoise.sources.contract import ColumnType, TableSpec
from equipoise.sources.names import snake

MAX_COLUMNS = 2_000


def match_columns(header: Sequence[str], spec: TableSpec, origin: str) -> dict[int, str]:
    """Our name for each wanted position in the header."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{origin} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    renamed = {snake(theirs): ours for theirs, ours in spec.renamed.items()}
    names = [renamed.get(snake(name), snake(name)) for name in header]
    wanted = {
        place: name
        for place, name in enumerate(names)
        if name in spec.columns or name in spec.optional_columns or (name and spec.other_columns)
    }
    for name, count in Counter(wanted.values()).items():
        if count > 1:
            raise InputError(f"{origin} has {count} columns that are read as {name}.")
    missing = [name for name in spec.columns if name not in names]
    if missing:
        # The header is never quoted in full: in a file without one, it is a patient's row.
        likely = get_close_matches(missing[0], set(names) - set(spec.columns), n=1, cutoff=0.75)
        hint = f" Is {likely[0]} meant to be {missing[0]}?" if likely else ""
        raise InputError(
            f"{origin} has no column {', '.join(missing)}.{hint} {spec.advice}".strip()
        )
    return wanted


def column_type(spec: TableSpec, name: str) -> ColumnType:
    return spec.columns.get(name) or spec.optional_columns.get(name) or "any"


def conform(table: ibis.Table, spec: TableSpec, origin: str) -> ibis.Table:
    """Only the wanted columns, under our names and types."""
    columns = {}
    for place, name in match_columns(table.columns, spec, origin).items():
        column, wanted = table[table.columns[place]], column_type(spec, name)
        columns[name] = column if wanted == "any" else column.cast(wanted)
    return table.select(**columns)


def kept_rows(table: ibis.Table, spec: TableSpec) -> tuple[ibis.Table, int]:
    """The rows that `spec.keep` asks for, and the number of others."""
    if spec.keep is None:
        return table, 0
    column, values = spec.keep
    is_wanted = table[column].isin(sorted(values)).fill_null(False)
    skipped = int(table.count(where=~is_wanted).execute())
    return table.filter(table[column].isin(sorted(values))), skipped
