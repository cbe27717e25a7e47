"""Pieces of readers that mean the same in DuckDB, PostgreSQL and Spark."""

import ibis

OLDEST_AGE = 91.0
"""What MIMIC-IV records for anyone over 89, near their true median."""

_NUMBER = "^ *[<>≤≥]?=? *([-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)?) *%? *$"


def number(column: ibis.Value) -> ibis.Value:
    """The column as numbers, with null for other text. `<0.01` is read as its limit, 0.01."""
    if not column.type().is_string():
        return column.cast("float64")
    return column.re_extract(_NUMBER, 1).nullif("").cast("float64")


def trimmed(column: ibis.Value) -> ibis.Value:
    """Without white space at its ends. In Spark, Ibis's `strip` also takes the letters v and f."""
    return _trim(column, " \t\r\n")


@ibis.udf.scalar.builtin(name="trim", signature=(("string", "string"), "string"))  # type: ignore[untyped-decorator]
def _trim(text: object, characters: object) -> ibis.Value:
    """Every engine's own."""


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
