"""Which admission or stay each moment belongs to, where they touch, overlap and nest."""

from collections.abc import Hashable, Iterator
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any

import pandas as pd

Span = dict[Hashable, Any]

MARGIN_HOURS = 24
INSTANT = 1e-6  # hours; makes a half-open window hold the moment of discharge


def windows(rows: pd.DataFrame, parent: str, key: str) -> pd.DataFrame:
    """Cut each parent's time into pieces `[after, closes)`, so that an event matches only one.

    The rows are in order of parent and `admitted`. Of two that overlap, the later takes over while
    it lasts.
    """
    spans = _spans(rows, parent, key)
    is_inside = spans["discharged"] < spans.groupby("parent")["discharged"].cummax()
    nesting = spans[spans["parent"].isin(spans.loc[is_inside, "parent"])]
    if resumed := list(_resumed(nesting.to_dict("records"))):
        spans = pd.concat([spans, pd.DataFrame(resumed)])
    spans = spans.sort_values(["parent", "admitted", "order"], ignore_index=True)
    following = spans.groupby("parent")["admitted"].shift(-1)
    closes = (spans["discharged"] + INSTANT).clip(upper=following)
    return spans[["parent", "key", "admitted"]].assign(
        after=closes.groupby(spans["parent"]).shift().fillna(-inf),
        opens=spans["admitted"] - MARGIN_HOURS,
        closes=closes,
    )


def hosts(admissions: pd.DataFrame, stays: pd.DataFrame) -> pd.Series:
    """Each admission's own key or, if it has no stay and lies inside one that has, that one's."""
    spans = _spans(admissions[admissions["dated"]], "patient", "admission")
    has_stay = spans["key"].isin(stays["admission"])
    pairs = spans[~has_stay].merge(spans[has_stay], on="parent", suffixes=("", "_host"))
    holds = (pairs["admitted_host"] <= pairs["admitted"]) & (
        pairs["discharged"] <= pairs["discharged_host"]
    )
    host = pairs[holds].groupby("key")["key_host"].max()
    return admissions["admission"].map(host).fillna(admissions["admission"]).astype("int64")


def _spans(rows: pd.DataFrame, parent: str, key: str) -> pd.DataFrame:
    spans = rows[["admitted", "discharged"]]
    return spans.assign(parent=rows[parent], key=rows[key], order=range(len(rows)))


def _resumed(spans: list[Span]) -> Iterator[Span]:
    """What is left of a span each time that a later one ends inside it."""
    last: Span = {"admitted": inf}
    for _, own in groupby(spans, itemgetter("parent")):
        running: list[Span] = []
        for span in [*own, last]:
            while running and (end := running[-1]["discharged"]) < span["admitted"]:
                while running and running[-1]["discharged"] <= end:
                    running.pop()
                if running:
                    yield running[-1] | {"admitted": end + INSTANT}
            running.append(span)
