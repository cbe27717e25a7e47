import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.representation.records import infusions

from equipoise.features.treatment_history import TreatmentHistory

QUARTERS = st.tuples(st.integers(0, 2), st.integers(0, 60), st.integers(1, 20), st.integers(1, 9))


@given(st.lists(QUARTERS, max_size=10))
def test_every_query_equals_a_count_over_quarter_hours(drawn):
    rows = [(stay, at / 4, (at + length) / 4, rate / 10) for stay, at, length, rate in drawn]
    history = TreatmentHistory(infusions(rows).records, gap=5)
    rates = np.zeros((3, 100))
    for stay, at, length, rate in drawn:
        rates[stay, at : at + length] += rate / 10
    stays, times = np.repeat(range(3), 22), np.tile(np.arange(1.0, 23), 3)
    past = [rates[stay, : int(4 * time)] for stay, time in zip(stays, times, strict=True)]

    off = [np.flatnonzero(x[::-1])[0] / 4 if x.any() else np.inf for x in past]
    assert history.hours_off(stays, times).tolist() == off
    assert history.rate(stays, times) == pytest.approx([x[-1] for x in past])
    assert history.hours_given(stays, times, 8).tolist() == [(x[-32:] > 0).sum() / 4 for x in past]
    assert history.mean_rate(stays, times, 8) == pytest.approx([x[-32:].sum() / 32 for x in past])


def test_a_short_pause_continues_the_episode_but_is_not_known_to_while_it_lasts():
    history = TreatmentHistory(infusions([(0, 1, 3, 0.1), (0, 6, 9, 0.1)]).records, gap=5)
    stays, times = np.zeros(3, int), np.array([2.0, 5.0, 8.0])
    assert history.hours_off(stays, times).tolist() == [0, 2, 0]
    assert history.hours_on(stays, times).tolist() == [1, 0, 7]
    assert history.episode_end(stays, times).tolist() == [9, 9, 9]


def test_a_dose_without_a_duration_covers_the_rest_of_its_hour_at_an_unknown_rate():
    history = TreatmentHistory(infusions([(0, 2.5, 2.5, np.nan)]).records, gap=5)
    stays, times = np.zeros(3, int), np.array([2.0, 3.0, 4.0])
    assert history.hours_off(stays, times).tolist() == [np.inf, 0, 1]
    np.testing.assert_array_equal(history.rate(stays, times), [0, np.nan, 0])
    assert history.starts(stays, times, 1).tolist() == [0, 1, 0]
