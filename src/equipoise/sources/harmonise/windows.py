"""Which admission or stay each moment belongs to, where they touch, overlap and nest."""

import pandas as pd

MARGIN_HOURS = 24
INSTANT = 1e-6  # hours; makes a half-open window hold the moment of discharge


def windows(rows: pd.DataFrame, parent: str, key: str) -> pd.DataFrame:
    """Cut each parent's time into pieces `[after, closes)`, so that an event matches only one.

    The rows are in order of `admitted`. Where two overlap, the later one takes over while it lasts.
    """
    spans = _spans(rows, parent, key)
    pairs = _inside_earlier(spans).merge(spans, on="parent", suffixes=("_inner", ""))
    runs_on = pairs["discharged_inner"].between(pairs["admitted"], pairs["discharged"], "left")
    latest = pairs[runs_on].sort_values("order").drop_duplicates("order_inner", keep="last")
    resumed = latest[latest["order"] < latest["order_inner"]]
    resumed = resumed.assign(admitted=resumed["discharged_inner"] + INSTANT)[spans.columns]
    spans = pd.concat([spans, resumed.drop_duplicates()])
    spans = spans.sort_values(["parent", "admitted", "order"], ignore_index=True)
    following = spans.groupby("parent")["admitted"].shift(-1)
    closes = (spans["discharged"] + INSTANT).clip(upper=following)
    return spans[["parent", "key", "admitted"]].assign(
        after=closes.groupby(spans["parent"]).shift().fillna(float("-inf")),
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


def _inside_earlier(spans: pd.DataFrame) -> pd.DataFrame:
    return spans[spans["discharged"] < spans.groupby("parent")["discharged"].cummax()]
