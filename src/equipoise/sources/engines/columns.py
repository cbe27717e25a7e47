"""Matching a table's columns to those that a format asks for."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import ibis

from equipoise.errors import InputError
from equipoise.sources.contract import PART, ColumnType, TableSpec
from equipoise.sources.names import snake

MAX_COLUMNS = 2_000
REST = "_rest"
"""Holds the columns that nobody asked for, until copies have been told from other rows."""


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
    """The wanted columns under our names and types, and the others as one text, `REST`."""
    columns = {name: table[name] for name in (PART, REST) if name in table.columns}
    header = [name for name in table.columns if name not in columns]
    names = match_columns(header, spec, origin)
    for place, name in names.items():
        column, wanted = table[header[place]], column_type(spec, name)
        columns[name] = column if wanted == "any" else column.cast(wanted)
    others = [table[name] for place, name in enumerate(header) if place not in names]
    if others and not spec.key:
        others = [column.hash() if column.type().is_binary() else column for column in others]
        texts = [column.cast("string").fill_null("") for column in others]
        columns[REST] = ibis.literal("\x1f").join(texts)
    return table.select(**columns)


def kept_rows(table: ibis.Table, spec: TableSpec) -> tuple[ibis.Table, Counter[Any]]:
    """The rows that `spec.keep` asks for, and the number of others by their item."""
    if spec.keep is None:
        return table, Counter()
    column, values = spec.keep
    is_wanted = table[column].isin(sorted(values))
    others = table.filter(~is_wanted.fill_null(False)).select(item=column)
    counts = others.group_by("item").agg(rows=others.count()).to_pyarrow().to_pydict()
    return table.filter(is_wanted), Counter(dict(zip(counts["item"], counts["rows"], strict=True)))
