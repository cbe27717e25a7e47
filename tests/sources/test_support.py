"""Ventilation and dialysis: when they ran, and where their absence means "not treated"."""

import ibis
import pandas as pd
import pytest
from tests.sources import support_sites
from tests.sources.native_sites import Result, table, write

from equipoise.features.episodes import merge_episodes, treatment_records
from equipoise.parameters import load_parameters
from equipoise.regimens.exposure import listed_records
from equipoise.representation.cohort import select_cohort

TUBE, MASK, FLOW = "invasive_ventilation", "noninvasive_ventilation", "high_flow_oxygen"
# Hours since each stay began, and the stays whose silence counts for the tube.
EXPECTED = {
    "mimic_iv": {
        MASK: [["100", 1, 3]], TUBE: [["100", 3, 15]], FLOW: [["100", 15, 19]],
        "dialysis": [["100", 20, 95], ["101", -70, 5]], "recorded": {"100", "101", "200"},
    },
    "mimic_iii": {
        MASK: [["100", 20, 23]], TUBE: [["100", 4, 12], ["200", 2, 9]],
        "dialysis": [["100", 30, 33]], "recorded": {"100", "200", "300", "301"},
    },
    "eicu": {
        MASK: [["12", 1, 3]], TUBE: [["12", 4, 15]],
        "dialysis": [["12", 10, 20]], "recorded": {"12", "31"},
    },
    "clif": {
        FLOW: [["h1-2", 3, 5]], MASK: [["h1-2", 5, 6]], TUBE: [["h1-2", 6, 19]],
        "dialysis": [["h1-2", 10, 12]], "recorded": {"h1-2", "h2-1"},
    },
    "omop": {
        TUBE: [[(ICU := f"{support_sites.BIG}-2"), 2, 20]], MASK: [[ICU, 20, 23]],
        "dialysis": [[ICU, 10, 16]], "recorded": {ICU},
    },
    "meds": {
        TUBE: [["ward", 9.5, 20], ["icu", -0.5, 10]], MASK: [["icu", 10, 12]],
        "dialysis": [["icu", 2, 20]], "recorded": {"icu"},
    },
    "plain": {
        MASK: [["01", 1, 2]], TUBE: [["01", 2, 9]], FLOW: [["01", 9, 12]],
        "dialysis": [["01", 5, 30]], "recorded": {"01", "1"},
    },
}  # fmt: skip


def records_of(site, name):
    return treatment_records(ibis.memtable(site.tables["treatments"]), site.tables["stays"], name)


def extract(folder, rows, hospitals="aabb", **changes):
    """Stays 0, 1 and so on, each at the hospital of that letter."""
    stays = [(f"p{n}", str(n), hospital) for n, hospital in enumerate(hospitals)]
    shared = {"admitted": 0, "discharged": 50, "age": 60, "sex": "F"}
    tables = {
        "stays": table("patient_id stay_id hospital", stays, **shared),
        "treatments": table("stay_id treatment start end", rows),
    }
    return Result(write(folder, tables), **changes)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format(name, tmp_path):
    site = Result(write(tmp_path, support_sites.SITES[name]()))
    names = site.stays.set_index("stay")["setting" if name == "meds" else "stay_id"]
    found = {"recorded": set(names[records_of(site, TUBE).recorded_stays])}
    for treatment in (TUBE, MASK, FLOW, "dialysis"):
        episodes = merge_episodes(records_of(site, treatment).records, 0)
        if len(episodes):
            found[treatment] = episodes.assign(stay=episodes["stay"].map(names)).to_numpy().tolist()
    assert found == EXPECTED[name]


def test_carevue_alone_would_leave_metavision_unventilated(tmp_path):
    tables = support_sites.mimic_iii()
    del tables["procedureevents_mv"]
    assert records_of(Result(write(tmp_path, tables)), TUBE).recorded_stays.empty


def test_support_and_infusions_are_recorded_apart(tmp_path):
    site = extract(tmp_path, [("0", "norepinephrine", 1, 5), ("2", "ventilator", 1, 5)])
    assert site.stays["records_infusions"].tolist() == [True, True, False, False]
    assert records_of(site, "vasopressor").recorded_stays.tolist() == [0, 1]
    assert records_of(site, TUBE).recorded_stays.tolist() == [2, 3]
    assert records_of(site, "dialysis").recorded_stays.empty


def test_a_kind_of_dialysis_that_the_user_names_stays_apart(tmp_path):
    rows = [("0", "CRRT", 1, 5), ("1", "Hemodialysis", 1, 5)]
    site = extract(tmp_path, rows, treatment_classes={"crrt": "continuous"})
    assert site.events("treatments")["treatment"].tolist() == ["crrt", "dialysis"]


@pytest.mark.parametrize(("listed", "found"), [([], ["insulin"]), (["dialysis"], ["dialysis"])])
def test_support_joins_a_regimen_only_when_listed(listed, found, tmp_path):
    site = extract(tmp_path, [("0", "insulin", 1, 5), ("0", "dialysis", 1, 5)])
    treatments = ibis.memtable(site.tables["treatments"])
    settings = load_parameters(env="diabetes").treatment_variation.cohort
    records = listed_records(treatments, None, site.tables["admissions"], listed, settings)
    assert records["treatment"].tolist() == found


def test_starts_alone_give_onsets_but_no_decisions(tmp_path):
    """The tube went in an hour before the ICU, so that patient is no control."""
    tables = support_sites.omop()
    rows = tables["procedure_occurrence"].drop(columns="procedure_end_datetime")
    rows["procedure_datetime"] -= pd.Timedelta(hours=3)
    site = Result(write(tmp_path, tables | {"procedure_occurrence": rows}), ward_stays=False)
    tube = records_of(site, TUBE)
    assert tube.records["start"].tolist() == [-1]
    assert len(tube.recorded_stays) == 1
    settings = load_parameters(env="ventilation").representation.cohort
    stays, notes = site.tables["stays"], site.tables["site_notes"]
    measurements = ibis.memtable(site.tables["measurements"])
    everybody = settings.model_copy(update={"entry": []})
    cohort, flow = select_cohort(stays, measurements, tube, notes, everybody, 0)
    assert cohort.empty
    assert "end is not recorded" in flow.to_string()


def test_the_mimic_iv_demo_agrees_with_its_copies(real_data):
    def ventilated(folder):
        site = Result(real_data / folder, ward_stays=False)
        episodes = merge_episodes(records_of(site, TUBE).records, 0)
        by_stay = episodes.assign(hours=episodes["end"] - episodes["start"]).groupby("stay")
        found = by_stay.agg(onset=("start", "min"), hours=("hours", "sum"))
        stays = site.stays.join(found, on="stay", how="inner").sort_values("admitted")
        return stays[["patient_id", "admitted", "onset", "hours"]]

    native = ventilated("native/mimic-iv")
    assert len(native) == 60
    for name, stays, within_an_hour in (("meds", 60, 60), ("clif", 62, 57)):
        copy = ventilated(f"common-models/{name}")
        pairs = pd.merge_asof(
            native, copy, on="admitted", by="patient_id", direction="nearest", tolerance=1
        )
        assert len(copy) == stays
        assert pairs["onset_y"].notna().all()
        assert ((pairs["onset_x"] - pairs["onset_y"]).abs() <= 1).sum() == within_an_hour
        assert pairs["hours_y"].sum() == pytest.approx(pairs["hours_x"].sum(), rel=0.02)
