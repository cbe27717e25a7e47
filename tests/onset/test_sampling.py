import numpy as np
import pandas as pd
import pytest
from tests.onset.study import design_of, inputs, settings, ward

from equipoise.onset.sampling import hours_at_risk


@pytest.fixture(scope="module")
def design():
    stays = ward(400, person=np.arange(400) // 2)[0]
    stays.loc[:1, ["length", "discharged", "onset"]] = [[6.5, 106.5, 6.2], [6.5, 106.5, np.nan]]
    return design_of(inputs(stays), settings(horizons=[4, 12]))


def rows_of(design, controls, horizon):
    rows = design.rows.iloc[design.samples()["a", controls, horizon]]
    return rows.merge(design.stays[["stay", "end", "followed"]])


@pytest.mark.parametrize("horizon", [4, 12])
def test_matched_controls_are_at_risk_at_exactly_the_cases_times(design, horizon):
    rows = rows_of(design, "matched", horizon)
    cases, controls = rows[rows["case"]], rows[~rows["case"]]
    np.testing.assert_allclose(cases["hour"], cases["end"] - horizon)
    np.testing.assert_array_equal(np.sort(controls["hour"]), np.sort(cases["hour"]).repeat(10))
    assert (controls["end"] > controls["hour"] + horizon).all()
    assert controls["stay"].isin(cases["stay"]).any(), "later cases can be controls until then"
    assert rows["hour"].min() >= 1


def test_published_controls_end_between_hour_6_and_90_percent(design):
    rows = rows_of(design, "published", 4)
    controls = rows[~rows["case"]]
    assert (controls["hour"] + 4).between(6, 0.9 * controls["followed"]).all()
    assert set(design.stays["stay"]) - set(rows["stay"]) == {0, 1}, (
        "too short, whatever the outcome"
    )
    count = design.counts.set_index("controls").loc["published"]
    assert (count["case_rows_left_out"], count["control_rows_left_out"]) == (1, 1)


def test_every_case_is_used_or_counted(design):
    counts = design.counts
    assert (counts["case_rows"] + counts["case_rows_left_out"] == design.stays["case"].sum()).all()
    assert counts.loc[counts["horizon"] == 12, "case_rows_left_out"].item() > 0


def test_a_patient_has_one_fold_and_case_patients_spread_evenly(design):
    assert (design.rows.groupby("person")["fold"].nunique() == 1).all()
    per_fold = design.stays[design.stays["case"]].groupby("fold")["person"].nunique()
    assert len(per_fold) == 10
    assert np.ptp(per_fold) <= 1


def test_hours_at_risk_end_before_the_onset():
    stays = pd.DataFrame({"end": [9.0, 8.5, 6.0], "case": [True, False, False]})
    place, hour, onset = hours_at_risk(stays, horizon=2, first_hour=6)
    assert place.tolist() == [0, 0, 0, 1, 1, 1]
    assert hour.tolist() == [6, 7, 8, 6, 7, 8]
    assert onset.tolist() == [False, True, True, False, False, False]


def test_the_hourly_sample_weighs_as_much_as_all_hours():
    design = design_of(inputs(ward(200)[0]), settings(sampling={"calibration_hours": 500}))
    onset, rows = hours_at_risk(design.stays, 4, 6)[2], rows_of(design, "hourly", 4)
    assert rows.groupby("case")["weight"].sum().tolist() == pytest.approx(
        [(~onset).sum(), onset.sum()]
    )


def test_the_headline_is_the_nearest_horizon_and_the_seed_decides_the_draws():
    data, chosen = inputs(ward(100)[0]), settings(horizons=[9, 3])
    first, again, other = (design_of(data, chosen, seed) for seed in (1, 1, 2))
    assert first.headline == 3
    assert first.rows.equals(again.rows)
    assert not first.rows.equals(other.rows)
