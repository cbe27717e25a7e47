import pytest
from tests.sources.native_sites import Result, mimic_iii, write


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Result(write(tmp_path_factory.mktemp("iii"), mimic_iii(), upper_case=True))


def test_ages_before_a_birthday_over_89_and_at_birth(site):
    assert site.stays["age"].tolist() == [49, 91, 0, 0]


def test_a_stay_without_an_end_or_a_record_has_no_length(site):
    assert site.stays.loc["301", ["admitted", "discharged"]].tolist() == [0, 0]
    assert site.count("icustays", "kept without its end") == 1
    assert site.stays["period"].tolist()[:2] == ["2001-2008", "2008-2012"]


def test_rows_in_error_go_but_a_null_flag_or_stay_does_not(site):
    rates = site.events("measurements", concept="heart_rate")
    assert rates[["value", "stay_id"]].to_numpy().tolist() == [[80, "100"], [82, "100"]]
    assert site.values("urine") == [40]


def test_carevue_items(site):
    assert site.values("temperature") == [38]  # 677 is a copy
    assert site.values("fio2") == [0.5, 0.6]
    assert site.values("map_arterial") == [66]
    assert site.values("resp_rate") == []
    assert site.values("gcs") == [9]  # the charted total, and no second one
    assert site.stays.loc["100", "comfort_care"] == 30


def test_a_lab_is_not_known_at_its_draw(site):
    creatinine = site.events("measurements", concept="creatinine")
    assert creatinine[["time", "available"]].to_numpy().tolist() == [[5, 6]]


def test_lab_quirks(site):
    assert site.values("lymphocytes_absolute") == [1.5]
    assert site.values("troponin_t") == [0.01]
    assert site.values("pao2") == [95]
    assert site.values("po2_unknown_specimen") == [41]  # two specimens of one time


def test_a_carevue_rate_holds_until_a_rate_or_a_stop(site):
    rows = site.events("treatments", treatment="norepinephrine")
    assert rows[["start", "end"]].to_numpy().tolist() == [[1, 2], [2, 3], [10, 20]]
    # Per minute is divided by the first weight, and 20 "µg/kg/min" is in some other unit.
    assert rows["norepinephrine_rate"].fillna(-1).tolist() == pytest.approx([0.1, 0.2, -1])
    vasopressin = site.events("treatments", treatment="vasopressin").iloc[0]
    assert vasopressin[["end", "norepinephrine_rate"]].tolist() == pytest.approx([4.5, 0.1])


def test_30125_is_an_inotrope(site):
    assert site.events("treatments", treatment_class="inotrope")["treatment"].tolist() == [
        "milrinone"
    ]


def test_carevue_boluses_are_neither_drips_nor_totals(site):
    assert site.events("treatments", treatment_class="fluid_bolus")["dose"].tolist() == [500]


def test_rewritten_rows_were_never_given(site):
    assert site.events("treatments", stay_id="200")["treatment"].tolist() == ["dopamine"]


def test_orders_have_dates_and_codes_keep_their_zeros(site):
    order = site.events("treatments", kind="ordered")[["treatment", "start", "end"]]
    assert order.to_numpy().tolist() == [["rituximab", 0, 24]]
    assert site.events("diagnoses", icd_version=9)["code"].tolist() == ["0389", "V5811"]
    assert site.events("procedures")["code"].tolist() == ["0040"]
