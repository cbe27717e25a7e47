import numpy as np
import pandas as pd
import pytest
from tests.simulation import records

from equipoise.simulation.hospitals import simulate_hospitals

SITE = "simulated_icu_a"


@pytest.fixture(scope="module")
def truth(simulation):
    return simulation.decision_truth(rollouts=24)


@pytest.fixture(scope="module")
def sharp():
    sizes = {"ward": 0, "icu_a": 250, "icu_b": 0}
    settings = records.simulation_settings(
        stays=sizes, practice="sharp_rule", lymphoma={"patients": 0}
    )
    return simulate_hospitals(settings, seed=3)


def site_hours(simulation, truth):
    tables = simulation.sites[SITE]
    hours = records.since_admission(tables, truth[truth["site"] == SITE].reset_index(drop=True))
    return tables, hours, hours["stay"].to_numpy(), hours["hour"].to_numpy(float)


@pytest.mark.parametrize("window", [1, 4, 7])
def test_status_and_actions_are_those_of_the_treatments_table(sharp, simulation, window):
    source = simulation if window == 1 else sharp
    tables, hours, _, _ = site_hours(source, source.decision_truth(window, rollouts=1))
    pairs = hours.reset_index().merge(records.episodes(tables), on="stay")
    hour, start, end = pairs["hour"], pairs["start"], pairs["end"]
    running = (start < hour) & (hour <= end)
    stops = running & (end < hour + window) & (end < pairs["length"])
    starts = ~pairs["treated"] & (hour <= start) & (start < hour + window)

    assert set(pairs.loc[running, "index"]) == set(hours.index[hours["treated"]])
    assert set(pairs.loc[starts | stops, "index"]) == set(hours.index[hours["action"]])


def test_clinicians_see_what_the_tables_had_charted(simulation, truth):
    tables, hours, stay, hour = site_hours(simulation, truth)
    pressure = records.history(tables, "map").hourly_mean(stay, hour)
    lactate = records.history(tables, "lactate").latest(stay, hour)
    np.testing.assert_allclose(hours["charted_map"], pressure)
    np.testing.assert_allclose(hours["charted_lactate"], lactate)


@pytest.mark.parametrize("treated", [False, True])
def test_probabilities_are_calibrated(truth, treated):
    hours = truth[truth["treated"] == treated]
    band = pd.cut(hours["probability"], [-1, 0.05, 0.3, 0.7, 0.95, 1.01])
    for _, rows in hours.groupby(band):
        surplus = (rows["action"] - rows["probability"]).groupby(rows["stay_id"]).sum()
        assert abs(surplus.sum()) < 3.5 * np.sqrt((surplus**2).sum()) + 3


@pytest.mark.parametrize("treated", [False, True])
def test_agreement_and_disagreement_are_all_common(truth, treated):
    probability = truth.loc[truth["treated"] == treated, "probability"]
    assert (probability < 0.05).sum() > 5000
    assert probability.between(0.3, 0.7).sum() > 3000
    assert (probability > 0.95).sum() > 500


def test_clinicians_split_in_the_disputed_situations(truth):
    disputed = truth[truth["disputed"]].groupby("situation")
    assert set(disputed.groups) == {"borderline_map", "high_lactate", "weaning"}
    assert disputed["action"].mean().between(0.4, 0.7).all()
    assert (disputed["stay_id"].nunique() > 200).all()


def test_one_hour_ahead_the_probability_is_the_hourly_chance(simulation):
    truth = simulation.decision_truth(action_window=1, rollouts=2)
    disputed = truth[truth["disputed"] & (truth["site"] == SITE)]
    assert disputed["probability"].median() == pytest.approx(0.19)


def test_the_sharp_rule_can_be_read_off_the_chart(sharp):
    tables, hours, stay, hour = site_hours(sharp, sharp.decision_truth(1, rollouts=1))
    latest = records.history(tables, "map").latest(stay, hour)
    rule = np.where(hours["treated"], (latest >= 75) & (hours["dose"] <= 0.1), latest < 65)
    open_to_act = ~hours["situation"].isin(["paused", "just_stopped"])
    open_to_act &= hour + 1 < records.lengths(tables)[stay]

    assert (rule == hours["action"])[open_to_act].all()
    assert hours.groupby("treated")["action"].sum().min() > 50
    assert not hours["disputed"].any()
    assert (hours["action"] & ~hours["treated"] & (hours["charted_map"] >= 65)).any()


def test_pauses_are_short_and_stops_are_long(simulation):
    unbroken = records.episodes(simulation.sites[SITE], gap=0)
    gaps = (unbroken["start"] - unbroken.groupby("stay")["end"].shift()).dropna()
    assert (gaps < 4).sum() > 30
    assert (gaps > 5).sum() > 30
    assert not gaps.between(4, 5).any()


def test_pressure_rises_after_a_start(simulation):
    tables = simulation.sites[SITE]
    starts = records.episodes(tables)
    stay, start = starts["stay"].to_numpy(), starts["start"].to_numpy()
    pressure = records.history(tables, "map")
    rise = pressure.latest(stay, start + 1.5) - pressure.latest(stay, start)
    assert 6 < np.nanmedian(rise) < 16


def test_pressure_rises_after_a_bolus(simulation):
    course = next(part.course for part in simulation.acute if part.course.profile.name == SITE)
    pressure = course.events.map_value[:, 0]
    change = np.append(np.diff(pressure), np.nan)
    untreated = (course.states.dose == 0) & ~course.events.acted & ~course.events.left
    low = untreated & (course.states.mean_map < 65)
    given = course.events.bolus
    assert 1.5 < np.nanmean(change[low & given]) - np.nanmean(change[low & ~given]) < 3.5


def test_a_window_must_be_positive(sharp):
    with pytest.raises(ValueError, match="action_window"):
        sharp.decision_truth(action_window=0)
