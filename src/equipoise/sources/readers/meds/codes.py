"""Picking events out of the one MEDS table by templates of their codes, and pairing them."""

import re
from collections.abc import Sequence

import ibis

MISSING_PART = "UNK"

_FIELD = re.compile(r"\{(\w+)\}")
_PART = "((?:[^/]|/[^/])*)"  # a single slash, as in mg/dL, does not end a part


def pattern(template: str) -> str:
    """A regular expression that Python and all three engines read alike."""
    pieces = _FIELD.split(template)
    for place in range(0, len(pieces), 2):
        pieces[place] = "".join(_literal(character) for character in pieces[place])
    pieces[1::2] = [_PART] * len(pieces[1::2])
    return f"^{''.join(pieces)}(?://.*)?$"


def _literal(character: str) -> str:
    if character in "\\^[]":
        return "."  # the engines escape these in different ways
    return f"[{character}]" if character in ".*+?(){}|$" else character


def fields(template: str, code: str) -> dict[str, str] | None:
    """The parts of a code that the template names; None if it does not match."""
    found = re.match(pattern(template), code)
    return dict(zip(_FIELD.findall(template), found.groups(), strict=True)) if found else None


def matches(code: ibis.Value, templates: Sequence[str]) -> ibis.Value:
    tests = [
        code.startswith(one.partition("{")[0]) & code.re_search(pattern(one)) for one in templates
    ]
    return ibis.or_(*tests) if tests else code.isnull() & code.notnull()


def pick(events: ibis.Table, templates: Sequence[str], *names: str) -> ibis.Table:
    """`patient_id, time, value, written` and the named parts, for the events that match."""
    rows = events.filter(matches(events.written, templates))
    parts = {}
    for name in names:
        choices = [
            (
                matches(rows.written, [one]),
                rows.written.re_extract(pattern(one), _FIELD.findall(one).index(name) + 1),
            )
            for one in templates
            if name in _FIELD.findall(one)
        ]
        parts[name] = ibis.cases(*choices).nullif(MISSING_PART) if choices else ibis.null("string")
    return rows.mutate(**parts)


def with_ends(starts: ibis.Table, ends: ibis.Table, keys: Sequence[str]) -> ibis.Table:
    """Add `number`, `end` and `end_code` to the starts, since MEDS has no intervals.

    Where a key has as many ends as starts, they pair off in order, which also holds for overlaps.
    Otherwise a start has an end only if that is the very next event.
    """
    own = ["written", "value", "own_unit"]
    marks = ibis.union(
        starts.select(*keys, "time", *own, is_start=ibis.literal(1)),
        ends.select(*keys, "time", *own, is_start=ibis.literal(0)),
    )
    order = ["time", "is_start", *own]
    together = ibis.window(group_by=keys, order_by=order)
    marks = marks.mutate(
        number=ibis.row_number().over(group_by=[*keys, "is_start"], order_by=order) + 1,
        ends_before=(1 - marks.is_start).sum().over(ibis.cumulative_window(keys, order)),
        is_followed=marks.is_start.lead().over(together) == 0,
        is_balanced=(2 * marks.is_start - 1).sum().over(group_by=keys) == 0,
    )
    opened, closed = marks.filter(marks.is_start == 1), marks.filter(marks.is_start == 0).view()
    opened = opened.select(
        *keys,
        *("time", *own, "number"),
        partner=ibis.cases(
            (opened.is_balanced, opened.number),
            (opened.is_followed, opened.ends_before.cast("int64") + 1),
        ),
    )
    closed = closed.select(*keys, partner=closed.number, end=closed.time, end_code=closed.written)
    paired = opened.left_join(closed, [*keys, "partner"])
    return paired.select(*keys, "time", *own, "number", "end", "end_code")
