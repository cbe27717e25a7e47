"""What was known about a treatment at time t.

A record's end is used only once it has passed, so nothing here tells a pause from a stop.
Each query takes parallel arrays of stays and hours since the stay began.
"""

import numpy as np
import pandas as pd

from equipoise.features.episodes import merge_episodes
from equipoise.features.timeline import moments
from equipoise.model import Floats, Ints

_RATE_STEPS = 100_000  # whole numbers add up exactly, whatever other stays come before


class TreatmentHistory:
    def __init__(self, records: pd.DataFrame, gap: float) -> None:
        # A dose without a duration covers the rest of its hour.
        lasting = records["end"] > records["start"]
        records = records.assign(end=records["end"].where(lasting, np.floor(records["start"]) + 1))
        self._records = records.sort_values(["stay", "start"], ignore_index=True)
        self._spells = merge_episodes(records, 0)
        self._episodes = merge_episodes(records, gap)

    def hours_off(self, stays: Ints, times: Floats) -> Floats:
        """0 if it ran until just before t; infinite if it has not been given."""
        end = _last_begun(self._spells, "end", stays, times)
        off = np.rint(np.maximum(times - end, 0) * 3600) / 3600
        return np.where(np.isnan(end), np.inf, off)

    def hours_on(self, stays: Ints, times: Floats) -> Floats:
        """Hours since the running episode began, short pauses included; 0 if none is running."""
        start = _last_begun(self._episodes, "start", stays, times)
        return np.where(self.hours_off(stays, times) == 0, times - start, 0)

    def hours_given(self, stays: Ints, times: Floats, hours: float) -> Floats:
        """For how long it ran in `[time - hours, time)`."""
        return _integral(self._spells, np.ones(len(self._spells), np.int64), stays, times, hours)

    def starts(self, stays: Ints, times: Floats, hours: float) -> Ints:
        """How many records began in `[time - hours, time)`."""
        begun = _begun(self._records, stays, times) - _begun(self._records, stays, times - hours)
        return np.asarray(begun)

    def rate(self, stays: Ints, times: Floats) -> Floats:
        """The norepinephrine equivalent just before t; NaN if it runs at no known rate."""
        begun, ended = (
            _sum_before(self._records, edge, self._rates(), stays, times)
            for edge in ("start", "end")
        )
        unknown = (begun == ended) & (self.hours_off(stays, times) == 0)
        return np.where(unknown, np.nan, (begun - ended) / _RATE_STEPS)

    def mean_rate(self, stays: Ints, times: Floats, hours: float) -> Floats:
        """The mean norepinephrine equivalent in `[time - hours, time)`."""
        return _integral(self._records, self._rates(), stays, times, hours) / hours / _RATE_STEPS

    def next_start(self, stays: Ints, times: Floats) -> Floats:
        """When the next record begins, at t or later; infinite if none does. For labels only."""
        following = _begun(self._records, stays, times)
        same_stay = np.append(self._records["stay"], -1)[following] == stays
        return np.where(same_stay, np.append(self._records["start"], np.inf)[following], np.inf)

    def episode_end(self, stays: Ints, times: Floats) -> Floats:
        """When the episode that began last before t ends; NaN if none began. For labels only."""
        return _last_begun(self._episodes, "end", stays, times)

    def _rates(self) -> Ints:
        rates = self._records["norepinephrine_rate"].astype(float).fillna(0).to_numpy()
        return np.asarray(np.rint(rates * _RATE_STEPS), np.int64)


def _begun(intervals: pd.DataFrame, stays: Ints, times: Floats) -> Ints:
    starts = moments(intervals["stay"].to_numpy(), intervals["start"].to_numpy(float))
    return np.asarray(np.searchsorted(starts, moments(stays, times)))


def _last_begun(intervals: pd.DataFrame, column: str, stays: Ints, times: Floats) -> Floats:
    last = _begun(intervals, stays, times) - 1
    same_stay = np.append(intervals["stay"], -1)[last] == stays
    return np.where(same_stay, np.append(intervals[column].to_numpy(float), np.nan)[last], np.nan)


def _sum_before(
    intervals: pd.DataFrame, edge: str, values: Ints, stays: Ints, times: Floats
) -> Ints:
    """The values of the intervals whose `edge` is before t, with those of all earlier stays."""
    when = moments(intervals["stay"].to_numpy(), intervals[edge].to_numpy(float))
    order = np.argsort(when)
    totals = np.append(0, np.cumsum(values[order]))
    return np.asarray(totals[np.searchsorted(when[order], moments(stays, times))])


def _integral(
    intervals: pd.DataFrame, rates: Ints, stays: Ints, times: Floats, hours: float
) -> Floats:
    """Rate times hours within `[time - hours, time)`: a ramp up at each start, down at each end."""

    def ramps(edge: str, until: Floats) -> Ints:
        seconds = np.rint(intervals[edge].to_numpy(float) * 3600).astype(np.int64)
        slope = _sum_before(intervals, edge, rates, stays, until)
        offset = _sum_before(intervals, edge, rates * seconds, stays, until)
        return np.asarray(np.rint(until * 3600).astype(np.int64) * slope - offset)

    now, then = (ramps("start", t) - ramps("end", t) for t in (times, times - hours))
    return np.asarray((now - then) / 3600)
