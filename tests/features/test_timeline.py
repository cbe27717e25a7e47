import ibis
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from equipoise.features.timeline import History, histories

quarter_hours = st.integers(-8, 40).map(lambda quarters: quarters / 4)
results = st.lists(
    st.tuples(st.integers(0, 2), quarter_hours, st.sampled_from([0, 0.25, 3]), st.integers(1, 99)),
    max_size=40,
)
KEYS = np.repeat([2, 0, 3, 1], 12)
TIMES = np.tile(np.arange(12.0), 4)


def as_frame(rows):
    frame = pd.DataFrame(rows, columns=["key", "time", "delay", "value"]).astype(float)
    return frame.assign(key=frame["key"].astype(int), available=frame["time"] + frame["delay"])


def history_of(frame):
    return History(*(frame[name].to_numpy() for name in ("key", "time", "available", "value")))


def known(frame):
    for key, time in zip(KEYS, TIMES, strict=True):
        yield time, frame[(frame["key"] == key) & (frame["available"] < time)]


@given(results, st.sampled_from(["count", "sum", "mean", "min", "max"]))
def test_windows_match_brute_force(rows, statistic):
    frame = as_frame(rows)
    windows = [own["value"][own["available"] >= time - 2] for time, own in known(frame)]
    expected = [w.agg(statistic) if len(w) or statistic == "count" else np.nan for w in windows]
    np.testing.assert_allclose(history_of(frame).window(KEYS, TIMES, 2, statistic), expected)


@given(results)
def test_last_values_match_brute_force(rows):
    frame = as_frame(rows).sort_values(["time", "available", "value"])
    latest, since, hourly = [], [], []
    for time, own in known(frame):
        hour = np.floor(own["available"])
        latest.append(own["value"].iloc[-1] if len(own) else np.nan)
        since.append(time - own["available"].max() if len(own) else np.inf)
        hourly.append(own["value"][hour == hour.max()].mean())
    history = history_of(frame)
    np.testing.assert_allclose(history.latest(KEYS, TIMES), latest)
    np.testing.assert_allclose(history.hours_since(KEYS, TIMES), since)
    np.testing.assert_allclose(history.hourly_mean(KEYS, TIMES), hourly)


@pytest.mark.parametrize("admitted", [0.0, 2_016_123.1])
def test_a_result_counts_from_when_it_was_available(admitted):
    rows = {"stay": [7, 8], "concept": "lactate", "value": [4.0, 9.0]}
    table = ibis.memtable(pd.DataFrame({**rows, "time": admitted + 1, "available": admitted + 3}))
    cohort = pd.DataFrame({"stay": [7], "admitted": [admitted]})
    found = dict(histories(table, cohort, ["ph", "lactate"]))
    values = found["lactate"].latest(np.array([7, 7, 7, 8]), np.array([2, 3, 3.001, 5]))
    np.testing.assert_array_equal(values, [np.nan, np.nan, 4, np.nan])
    assert list(found) == ["ph", "lactate"]
    assert len(found["ph"]) == 0
