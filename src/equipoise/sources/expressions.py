"""Pieces of readers that mean the same in DuckDB, PostgreSQL and Spark."""

from collections.abc import Sequence

import ibis

OLDEST_AGE = 91.0
"""What MIMIC-IV records for anyone over 89, near their true median."""

_NUMBER = "^ *[<>≤≥]?=? *([-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)?) *%? *$"


def number(column: ibis.Value) -> ibis.Value:
    """The column as numbers, with null for other text. `<0.01` is read as its limit, 0.01."""
    if not column.type().is_string():
        return column.cast("float64")
    return column.re_extract(_NUMBER, 1).nullif("").cast("float64")


def age(column: ibis.Value) -> ibis.Value:
    """Years, where `> 89` stands for all who are older."""
    if not column.type().is_string():
        return number(column)
    return column.re_search("^ *(> *89|>=? *90|90 *[+]) *$").ifelse(OLDEST_AGE, number(column))


def later(time: ibis.Value, hours: float) -> ibis.Value:
    """A timestamp or a number of hours, moved on."""
    if time.type().is_numeric():
        return time + hours
    return time + ibis.interval(seconds=round(hours * 3600))


def reason(*checks: tuple[ibis.Value, str]) -> ibis.Value:
    """A `dropped` column: the text of the first check that is true, or null."""
    return ibis.cases(*checks, else_=ibis.null("string"))


def hold_rates(rows: ibis.Table, keys: Sequence[str], hours: float) -> ibis.Table:
    """Add an `end` to rates that were charted as points, with the columns `start` and `dose`.

    A rate holds until the next row with the same keys, and at most for `hours`. That limit does
    not depend on later rows, so whether a drug is running never reveals the future. Give a stop
    the dose 0, which comes last among rows of the same time, and leave out rows that are neither
    a rate nor a stop.
    """
    order = [rows.start, (rows.dose == 0).fill_null(False), rows.dose.fill_null(-1)]
    following = rows.start.lead().over(group_by=list(keys), order_by=order)
    rows = rows.mutate(end=following)
    limit = later(rows.start, hours)
    return rows.mutate(end=(rows.end < limit).ifelse(rows.end, limit))
