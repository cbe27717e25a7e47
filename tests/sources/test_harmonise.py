"""The step that all formats share, fed with plain tables."""

# ruff: noqa: E501

import gc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tests.sources.native_sites import Result, mimic_iv, settings, table, write

from equipoise.errors import InputError
from equipoise.sources.harmonise import canonical, harmonise
from equipoise.sources.sites import find_sites

STAYS = "patient_id stay_id admitted discharged age sex"
RESULTS = "stay_id time concept value unit"
AWKWARD = "o'brien\"; DROP TABLE x; --"


def plain(folder, stays=(("p", "s", 0, 48, 50, "F"),), results=(), treatments=(), header=STAYS):
    tables = {
        "stays": table(header, stays),
        "treatments": table("stay_id treatment start end dose unit", treatments),
    }
    return write(folder, tables | ({"measurements": table(RESULTS, results)} if results else {}))


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    root = tmp_path_factory.mktemp("sites")
    hourly = [("1", hour, "heart_rate", "80") for hour in range(21)]
    stays = [
        ("p", "1", 0, 48, "50", "F", "h1"), ("p", "1", 0, 48, "50", "F", "h1"),
        ("q", "2", 0, 90, "999", "?", "h1"), ("r", "3", 0, 10, "60", "M", "h2"),
        ("s", "backwards", 5, 4, "60", "M", "h1"),
    ]  # fmt: skip
    results = [
        *hourly,
        *(("2", hour, "sbp", "120") for hour in range(0, 41, 8)),
        ("nobody", 1, "heart_rate", "80"), ("backwards", 4, "heart_rate", "80"),
        ("1", 1, "heart_rate", "high"), ("1", None, "heart_rate", "80"), ("1", 400, "heart_rate", "80"),
        ("1", 1, "temperature", "78.8", "F"), ("1", 2, "temperature", "45.1", "C"),
        ("1", 1, "Krea", "1", "stone"), ("1", 1, "pain", "4"),
        ("1", 1, "ferritin", "5", "ng/mL"), ("1", 2, "ferritin", "6", "NG/ML"), ("1", 3, "ferritin", "7", "pmol/L"),
    ]  # fmt: skip
    treatments = [
        ("1", "Nor", 1, 2, "0.1", "mcg/kg/min"), ("1", AWKWARD, 1, 2, "some"), ("1", "metaraminol", 3),
        ("1", "dopamine", 5, 4, "1"), ("1", "dopamine", 6, 7, "0"),
    ]  # fmt: skip
    plain(root / "a [it's]", stays, results, treatments, f"{STAYS} hospital")
    plain(root / "b", [("p", "1", 0, 48, 70, "M", "north")], header=f"{STAYS} site")
    return Result(
        root,
        concept_names={"krea": "creatinine"},
        units=[{"concept": "creatinine", "unit": "Stone", "factor": 2}],
        ignored_concepts=["Pain"],
        treatment_names={"nor": "Levophed"},
        treatment_classes={"Metaraminol": "vasopressor"},
    )


def test_ids_are_scoped_to_their_site(messy):
    twins = messy.stays.loc["1"]
    assert twins["site"].tolist() == ["a [it's]", "b"]
    assert twins[["patient", "admission", "stay"]].nunique().tolist() == [2, 2, 2]
    assert twins["source_site"].iloc[1] == "north"


@pytest.mark.parametrize(
    ("name", "reason", "rows"),
    [
        ("stays", "exact copy of another row", 1),
        ("stays", "ends before it starts", 1),
        ("stays", "kept without its age, which is not a number from 0 to 125", 1),
        ("measurements", "unknown or dropped stay, admission or patient", 2),
        ("measurements", "value is missing or not a number", 1),
        ("measurements", "no time", 1),
        ("measurements", "more than 24 hours outside its admission", 1),
        ("measurements", "outside the plausible range", 1),
        ("measurements", "listed in ignored_concepts", 1),
        ("treatments", "ends before it starts", 1),
        ("treatments", "a stop, or a dose of zero", 1),
        ("treatments", "kept without its dose, which is not a number", 1),
    ],
)
def test_harmless_faults_are_dropped_and_counted(messy, name, reason, rows):
    assert messy.count(name, reason) == rows


def test_the_users_names_units_and_classes(messy):
    assert messy.values("creatinine") == [2]
    given = messy.tables["treatments"].set_index("treatment")["treatment_class"].fillna("")
    assert given.to_dict() == {
        "norepinephrine": "vasopressor",
        "metaraminol": "vasopressor",
        AWKWARD.lower(): "",
    }


def test_a_converted_value_on_the_limit_is_kept(messy):
    assert messy.values("temperature") == [26]


def test_an_unknown_concepts_units_are_not_mixed(messy):
    assert messy.values("ferritin") == [5, 6]
    assert messy.values("ferritin_in_pmol_l") == [7]


def test_follow_up_ends_where_the_records_do(messy):
    # Hourly until 20; every 8 hours until 40, which no stay passes; none; a site without any.
    assert messy.stays["follow_up"].tolist() == [26, 48, 0, 48]


def test_a_hospital_or_site_without_treatments_is_not_read_as_untreated(messy):
    assert messy.stays["records_infusions"].tolist() == [True, True, False, False]
    assert "The table treatments has no records." in messy.tables["site_notes"]["notes"][1]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"stays": []}, r"stays\.csv\.gz has no rows"),
        ({"stays": [("p", "SECRET", 0, 9, 50, "F"), ("q", "SECRET", 0, 9, 50, "F")]}, "1 rows repeat a stay_id"),
        ({"stays": [("p", "s", 9, 0, 50, "F")]}, "Most of .*stays.* ends before it starts"),
        ({"stays": [("p", "s", 0, 1e7, 50, "F")]}, "max_stay_days"),
        ({"stays": [("p", "s", 0, 9, 50, "1")]}, "most of column sex is not F or M"),
        (
            {"stays": [("p", "s", 0, 9, 50, "F", "SECRET"), ("q", "t", 0, 9, 50, "F", "SECRET")], "header": f"{STAYS} admission_id"},
            "more than one patient_id",
        ),
        ({"results": [("SECRET", 1, "sbp", 120)]}, "Most of .*measurements.* unknown or dropped stay"),
        ({"results": [("s", 900, "sbp", 120)]}, "on one clock"),
        ({"treatments": [("s", "dopamine", 900)]}, "on one clock"),
        ({"results": [("s", 1, "sbp", 9, "furlongs")]}, r"measurements.*column unit: sbp .*data_engineering\.units"),
        (
            {"results": [("s", hour, "temperature", 900) for hour in range(10)] + [("s", hour, "sbp", 120) for hour in range(40)]},
            "temperature, of which 0 values are usable, 10 are outside 26 to 45 °C",
        ),
    ],
)  # fmt: skip
def test_refusals_name_the_problem_and_leave_nothing_behind(tmp_path, tables, message):
    [site] = find_sites(plain(tmp_path / "site", **tables), settings())
    with pytest.raises(InputError, match=message) as refusal:
        harmonise([replace(site, scratch=tmp_path / "scratch")], settings())
    assert "SECRET" not in str(refusal.value)
    assert list((tmp_path / "scratch").iterdir()) == []


def test_patient_data_lies_only_in_the_scratch_folder_and_only_while_in_use(tmp_path):
    [site] = find_sites(plain(tmp_path / "site", results=[("s", 1, "sbp", 120)]), settings())
    results = harmonise([replace(site, scratch=tmp_path / "scratch")], settings()).measurements
    gc.collect()
    assert list((tmp_path / "scratch").rglob("*.parquet"))
    assert results.value.execute().tolist() == [120]
    del results
    gc.collect()
    assert list((tmp_path / "scratch").iterdir()) == []


def random_site(seed):
    """MIMIC-IV with many admissions and stays, and labs that name only their patient."""
    random, tables = np.random.default_rng(seed), mimic_iv()
    start, admissions, stays = pd.Timestamp("2150-03-01"), [], []
    for patient in range(1, 21):
        edges = np.sort(random.choice(600, 4, replace=False)) * 2
        for number, (first, last) in enumerate([edges[:2], edges[2:]]):
            admissions.append((patient, patient * 10 + number, first, last))
            a, b, c, d = np.sort(random.integers(first, last + 1, 4))
            for place, span in enumerate([(a, b), (b if patient % 2 else c, d)]):
                stays.append(
                    (patient, patient * 10 + number, patient * 100 + number * 10 + place, *span)
                )
    admissions = pd.DataFrame(admissions, columns=["subject_id", "hadm_id", "first", "last"])
    stays = pd.DataFrame(stays, columns=["subject_id", "hadm_id", "stay_id", "first", "last"])
    labs = pd.DataFrame(
        {"subject_id": random.integers(1, 21, 4000), "hour": random.integers(-30, 1200, 4000)}
    )
    labs["valuenum"] = random.lognormal(1, 1.5, len(labs))

    def like(name, rows, **times):
        constant = tables[name].iloc[0].drop([*rows.columns, *times], errors="ignore")
        stamps = {
            column: start + pd.to_timedelta(rows[hours], "h") for column, hours in times.items()
        }
        tables[name] = rows.assign(**constant, **stamps)

    like("hosp/admissions", admissions, admittime="first", dischtime="last")
    like("icu/icustays", stays, intime="first", outtime="last")
    like("hosp/labevents", labs.assign(hadm_id=None), charttime="hour", storetime="hour")
    needed = ("patients", "admissions", "icustays", "labevents", "d_labitems")
    tables = {
        name: rows if name.split("/")[1] in needed else rows[:0] for name, rows in tables.items()
    }
    return tables, admissions, stays, labs


def owner(spans, key, hour):
    """The latest span that holds the hour; else the first that begins within a day."""
    inside = [span[key] for span in spans if span["first"] <= hour <= span["last"]]
    ahead = [span for span in spans if hour < span["first"] <= hour + 24]
    first = min((span["first"] for span in ahead), default=None)
    return (
        inside[-1]
        if inside
        else next((span[key] for span in ahead if span["first"] == first), None)
    )


@pytest.fixture(scope="module")
def randomised(tmp_path_factory):
    tables, *truth = random_site(seed=1)
    return Result(write(tmp_path_factory.mktemp("random") / "site", tables)), tables, *truth


def test_events_fall_where_brute_force_puts_them(randomised):
    site, _, admissions, stays, labs = randomised
    admissions, stays, expected = admissions.to_dict("records"), stays.to_dict("records"), {}
    for patient, hour, value in labs[labs["valuenum"].between(0.1, 30)].itertuples(index=False):
        admission = owner([a for a in admissions if a["subject_id"] == patient], "hadm_id", hour)
        stay = owner([s for s in stays if s["hadm_id"] == admission], "stay_id", hour)
        if admission:
            expected[round(value, 9)] = (str(admission), str(stay or ""))
    rows = site.events("measurements").fillna({"stay_id": ""})
    found = {round(row.value, 9): (row.admission_id, row.stay_id) for row in rows.itertuples()}
    assert len(found) > 1000
    assert found == expected


def test_the_profile_agrees_with_numpy(randomised):
    site, _, admissions, _, labs = randomised
    spans = labs.reset_index().merge(admissions)
    inside = spans[spans["hour"].between(spans["first"] - 24, spans["last"])].drop_duplicates(
        "index"
    )
    values = inside["valuenum"]
    kept = values[values.between(0.1, 30)]
    percents = [1, 5, 25, 50, 75, 95, 99]
    expected = {f"q{percent}": np.percentile(values, percent) for percent in percents} | {
        "count": len(kept),
        "dropped": len(labs) - len(kept),
        "patients": inside.loc[kept.index, "subject_id"].nunique(),
        "median": kept.median(),
        "below": (values < 0.1).mean(),
        "above": (values > 30).mean(),
    }
    profile = site.tables["concept_profile"].set_index("concept").loc["lactate"]
    assert profile[list(expected)].to_dict() == pytest.approx(expected)


def test_any_row_order_and_thread_count_give_the_same_tables(randomised, tmp_path, monkeypatch):
    site, tables, *_ = randomised
    connect = canonical.embedded_duckdb

    def with_more_threads(*arguments):
        connection = connect(*arguments)
        connection.raw_sql("SET threads = 5")
        return connection

    monkeypatch.setattr(canonical, "embedded_duckdb", with_more_threads)
    shuffled = {name: rows.sample(frac=1, random_state=2) for name, rows in tables.items()}
    labs = shuffled.pop("hosp/labevents")
    parts = {f"hosp/labevents/{number}": labs[number::3] for number in range(3)}
    Result(write(tmp_path / "site", shuffled | parts)).assert_same_as(site)
