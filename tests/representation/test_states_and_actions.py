import ibis
import numpy as np
import pandas as pd
import pytest
from tests.representation.records import (
    STAYS,
    infusions,
    low_pressures,
    results,
    site_notes,
    stays_table,
    study,
)

from equipoise.errors import InputError, TooFewDataError
from equipoise.parameters import load_parameters
from equipoise.representation.cohort import select_cohort
from equipoise.representation.vectors import standardise


def of_stay(table, stay=0):
    return table[table["stay"] == stay].set_index("hour")


def test_changing_everything_from_an_hour_on_leaves_the_state_until_then():
    rng, cut = np.random.default_rng(0), 12

    def draw():
        measured = [
            (stay, name, time, rng.uniform(40, 90), time + rng.uniform(0, 3))
            for stay in range(STAYS)
            for name in ("map", "lactate", "urine")
            for time in [*rng.uniform(0, 30, 12), cut]
        ]
        starts = rng.integers(0, 60, (STAYS, 4)) / 2
        given = [
            (i, t, t + rng.integers(0, 9) / 2, rng.random())
            for i, x in enumerate(starts)
            for t in x
        ]
        return results(measured), given

    (measured, given), (other_measured, other_given) = draw(), draw()
    changed = pd.concat(
        [measured[measured["available"] < cut], other_measured[other_measured["available"] >= cut]]
    )
    regiven = [
        (stay, start, end if end < cut else cut + rng.integers(0, 9), rate)
        for stay, start, end, rate in given
        if start < cut
    ] + [row for row in other_given if row[1] >= cut]
    before, after = (
        study(stays, pd.concat([results(low_pressures()), rows]), infusions(x), infusions(x))[1]
        for stays, rows, x in (
            (stays_table(), measured, given),
            (stays_table(follow_up=25.0, died=True), changed, regiven),
        )
    )

    def until(states, hour):
        return states[states["hour"] <= hour].reset_index(drop=True)

    pd.testing.assert_frame_equal(until(before, cut), until(after, cut), check_exact=True)
    assert not until(before, cut + 1).equals(until(after, cut + 1))


def test_values_are_hourly_means_carried_forward_from_when_they_were_known():
    rows = [(0, "map", 2.0, 70), (0, "map", 2.9, 80), (0, "lactate", 1.0, 4, 3.5)]
    rows += [(0, "urine", 1.5, 100), (0, "urine", 3.5, 60)]
    state = of_stay(study(stays_table(), results(low_pressures() + rows), infusions([]))[1])
    assert state.loc[[1, 2, 3, 20], "map"].tolist() == [60, 60, 75, 75]
    assert state.loc[[3, 4, 20], "lactate"].fillna(-1).tolist() == [-1, 4, 4]
    assert state.loc[[3, 4, 11, 12], "lactate_measured"].tolist() == [0, 1, 1, 0]
    assert state.loc[[4, 8, 10, 12], "urine"].fillna(-1).tolist() == [40, 20, 7.5, -1]


EPISODES = [(0, 6.5, 10, 0.1), (0, 12, 15.5, 0.2), (0, 26, 40, 0.1)]


def test_starts_stops_and_restarts_in_a_case_worked_on_paper():
    hours = of_stay(study(stays_table(), results(low_pressures()), infusions(EPISODES))[2])
    by_decision = {name: own.index.tolist() for name, own in hours.groupby("decision")}
    assert by_decision == {
        "first start": [1, 2, 3, 4, 5, 6],
        "restart": [21, 22, 23, 24, 25, 26],
        # Not the pause (11, 12), nor the last 9 hours, in which a stop could not be confirmed.
        "stop": [7, 8, 9, 10, 13, 14, 15, 27, 28, 29, 30, 31],
    }
    assert hours.index[hours["changed"]].tolist() == [3, 4, 5, 6, 13, 14, 15, 23, 24, 25, 26]
    assert hours.loc[[2, 3, 10, 13], "action"].tolist() == [0, 1, 1, 0]
    assert hours.loc[[3, 13], "delay"].tolist() == [3.5, 2.5]


def test_the_published_action_is_whether_the_treatment_runs_in_the_hour():
    measured = results([(0, "map", 20, 60), *low_pressures()[1:]])
    hours = of_stay(study(stays_table(), measured, infusions(EPISODES), env="published")[2])
    assert hours.index.tolist() == list(range(1, 40))
    assert hours.index[hours["action"] == 1].tolist() == [
        6,
        7,
        8,
        9,
        12,
        13,
        14,
        15,
        *range(26, 40),
    ]
    assert hours.index[hours["changed"] & hours["treated"]].tolist() == [10, 16]


def test_hours_run_from_entry_until_a_window_would_reach_comfort_care_or_hour_72():
    stays = stays_table(follow_up=200.0)
    stays.loc[0, "comfort_care"] = 20.5
    rows = [(0, "map", 2, 65), (0, "map", 4, 64, 6.0), *low_pressures()[1:]]
    hours = study(stays, results(rows), infusions([]))[2]
    assert of_stay(hours).index.tolist() == list(range(7, 17))
    assert of_stay(hours, 1).index.tolist() == list(range(1, 72))


def test_the_flow_counts_each_exclusion_under_another_entry_rule():
    stays = stays_table(6, age=[17, 18, 85, 86, 50, 50])
    measured = results([(1, "lactate", 1, 2.0), (2, "lactate", 1, 2.1), (4, "sbp", 39.5, 80)])
    entry = [{"concept": "lactate", "above": 2}, {"concept": "sbp", "below": 90}]
    settings = load_parameters({"representation": {"cohort": {"entry": entry}}}).representation
    cohort, flow = select_cohort(
        stays, ibis.memtable(measured), infusions([], 5), site_notes(stays), settings.cohort, 0
    )
    assert cohort["stay"].tolist() == [2]
    assert flow["excluded"].tolist() == [0, 1, 2, 1, 1]
    assert "lactate above 2 mmol/L or systolic pressure below 90 mmHg" in flow["reason"][3]


def test_missing_values_take_the_median_of_the_training_hours_alone():
    states = pd.DataFrame({"stay": 0, "map": [60, 70, 95, np.nan, 500, 500], "age": 50.0})
    hours = pd.DataFrame({"row": range(6), "held_out": [False] * 4 + [True] * 2})
    vectors = standardise(states, hours)
    assert vectors.names == ("map",)
    assert (
        vectors.values[3] == vectors.values[1] == pytest.approx(-5 / np.std([60, 70, 95], ddof=1))
    )


def test_a_small_cohort_is_declined_without_its_count():
    with pytest.raises(TooFewDataError, match="has too few patients and needs 20"):
        study(stays_table(), results(low_pressures(3)), infusions([]))


@pytest.mark.parametrize("limits", [{}, {"above": 70, "below": 60}])
def test_an_entry_rule_that_cannot_be_met_is_refused(limits):
    with pytest.raises(InputError, match=r"representation\.cohort\.entry"):
        load_parameters({"representation": {"cohort": {"entry": [{"concept": "map"} | limits]}}})
