"""Deaths, unknown outcomes, and admissions that touch, nest or have no end."""

# ruff: noqa: E501

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.sources.common_model_sites import meds
from tests.sources.native_sites import Result, at, mimic_iv, table, write

from equipoise.errors import InputError
from equipoise.sources.answers import yes_or_no
from equipoise.sources.harmonise import deaths
from equipoise.sources.harmonise.windows import windows

STAYS = "patient_id stay_id admitted discharged died death_time"


def site(folder, stays, results=(), header=STAYS, **settings):
    tables = {
        "stays": table(header, stays, sex="F").assign(age=lambda rows: rows.get("age", 60)),
        "treatments": table("stay_id treatment start", []),
    }
    if results:
        tables["measurements"] = table("stay_id time", results, concept="heart_rate", value=80)
    return Result(write(folder, tables), **settings)


def outcomes(result):
    return [None if pd.isna(died) else died for died in result.stays["died"].sort_index()]


def stamp(hours):
    return None if hours is None else str(at(hours))


@pytest.fixture(scope="module")
def lives(tmp_path_factory):
    rows = [
        ("placeholder", "a", 8, 104, 0, "1900-01-01 00:00:00"),
        ("far off", "b", 8, 104, 0, "9999-12-31 00:00:00"),
        ("kept on after death", "c", 8, 104, 1, stamp(58)),
        ("a date", "d", 8, 104, 1, stamp(48)),
        ("the date of discharge", "e", 8, 104, 1, stamp(96)),
        ("a date at home", "f", 8, 104, 0, stamp(240)),
        ("came back", "g1", 8, 104, 1, stamp(104)), ("came back", "g2", 5000, 5100, 0, None),
        ("ever died", "h1", 8, 104, 1, None), ("ever died", "h2", 5000, 5100, 1, None),
        ("donor", "i1", 8, 104, 1, stamp(104)), ("donor", "i2", 105, 130, 1, stamp(104)),
        ("said to live", "j", 8, 104, 0, stamp(103)),
        ("died long after", "k", 8, 104, 1, stamp(2001)),
        ("transferred", "l1", 8, 104, 0, None), ("transferred", "l2", 105, 130, 1, None),
        ("still here", "m", 8, None, 0, None),
        ("not recorded", "n", 8, 104, "unknown", None),
        ("seen again", "o1", 8, 104, None, None), ("seen again", "o2", 500, 600, 0, None),
        ("died on the ward", "q", 8, 104, 1, stamp(300)),
        ("back in the unit", "r1", 8, 104, 1, stamp(350)), ("back in the unit", "r2", 300, 350, 1, stamp(350)),
        ("soon back", "s1", 8, 104, 1, None), ("soon back", "s2", 300, 350, 0, None),
        ("a date of discharge", "p", 8, 96, None, stamp(110)),
    ]  # fmt: skip
    stays = [
        (who, stay, stamp(first), stamp(last), *rest) for who, stay, first, last, *rest in rows
    ]
    results = [
        (stay, stamp(hour))
        for _, stay, first, last, *_ in rows
        for hour in range(first, (last or 38) + 1)
    ]
    return site(tmp_path_factory.mktemp("lives"), stays, results)


@pytest.mark.parametrize(
    ("stay", "died", "death_time", "follow_up"),
    [
        ("a", False, None, 96), ("b", False, None, 96), ("c", True, 50, 50), ("d", True, 64, 64),
        ("e", True, 96, 96), ("f", False, 256, 96), ("g1", False, None, 96),
        ("h1", False, None, 96), ("h2", True, None, 100), ("i2", True, 96, 0), ("j", True, 95, 95),
        ("k", None, 1993, 96), ("l1", True, None, 96), ("m", None, None, 30),
        ("n", None, None, 96), ("o1", False, None, 96), ("p", True, 102, 88),
        ("q", True, 292, 96), ("r1", True, 342, 96), ("s1", False, None, 96),
    ],
)  # fmt: skip
def test_outcomes_worked_on_paper(lives, stay, died, death_time, follow_up):
    found = lives.stays.loc[stay, ["died", "death_time", "follow_up"]]
    assert [None if pd.isna(cell) else cell for cell in found] == [died, death_time, follow_up]


def test_what_was_set_aside_is_counted(lives):
    remarks = [deaths.TOO_EARLY_OR_LATE, deaths.OUTLIVED, deaths.NOT_ALIVE, deaths.NOT_IN_HOSPITAL]
    assert [lives.count("stays", remark) for remark in remarks] == [2, 4, 1, 1]
    assert lives.stays.query("still_admitted").index.tolist() == ["m"]


@pytest.mark.parametrize("seed", [1, 2])
def test_true_deaths_are_found_among_false_ones_and_end_follow_up(tmp_path, seed):
    random, rows, truth = np.random.default_rng(seed), [], {}
    for patient in range(150):
        starts = 2000 * np.arange(random.integers(1, 4)) + random.integers(1, 500)
        ends = starts + random.integers(10, 200, len(starts))
        death = random.choice([np.nan, ends[-1] - random.integers(9), ends[-1] + 900])
        false = [-1e6, starts[0] - 30, 5e7, *(ends[:-1] - 1)]
        for number, span in enumerate(zip(starts, ends, strict=True)):
            written = death if number == 0 else random.choice([np.nan, death, *false])
            rows.append((patient, f"{patient}-{number}", *span, None, written))
            truth[rows[-1][1]] = (death <= span[1], death, np.fmin(death, span[1]) - span[0])
    stays = site(tmp_path, [rows[at] for at in random.permutation(len(rows))]).stays
    found = stays.loc[list(truth), ["died", "death_time", "follow_up"]].astype(float)
    np.testing.assert_array_equal(found, list(truth.values()))


def test_a_programs_word_for_no_date_is_a_placeholder(tmp_path):
    written = ["0000-00-00 00:00:00", "0001-01-01", stamp(50)]
    stays = [(n, n, stamp(8), stamp(104), None, death) for n, death in enumerate(written)]
    result = site(tmp_path, stays)
    assert outcomes(result) == [False, False, True]
    assert result.count("stays", deaths.TOO_EARLY_OR_LATE) == 2


def test_a_placeholder_for_a_drugs_end_is_no_record_of_an_open_stay(tmp_path):
    ends = ["9999-12-31 00:00:00", "1900-01-01 00:00:00"]
    tables = {
        "stays": table(STAYS, [("p", "s", stamp(8)), ("q", "t", stamp(8), stamp(50))], age=60, sex="F"),
        "treatments": table("stay_id end", zip("st", ends, strict=True), treatment="dopamine", start=stamp(20)),
    }  # fmt: skip
    result = Result(write(tmp_path, tables))
    assert result.stays.at["s", "discharged"] == 12
    assert result.events("treatments", stay_id="t")["start"].tolist() == [12]


@pytest.mark.parametrize(("lists_deaths", "expected"), [(False, None), (True, False)])
def test_a_discharge_to_nowhere_known_is_survived_only_where_deaths_are_listed(
    tmp_path, lists_deaths, expected
):
    rows = meds()["data"]
    rows = rows.assign(code=rows["code"].str.replace("//DIED", "//UNK"))
    is_death = rows["code"] == "MEDS_DEATH"
    rows.loc[is_death, "time"] = at(900)
    result = Result(write(tmp_path, {"data": rows[~is_death | lists_deaths]}))
    assert outcomes(result) == [expected] * 2


def test_a_date_is_the_sites_midnight(tmp_path):
    stays = [("p", "s", stamp(8), stamp(104), 1, stamp(48))]
    found = site(tmp_path, stays, plain={"time_zone": "America/New_York"})
    assert found.stays["death_time"].tolist() == [64]


@pytest.mark.parametrize(("hour", "counts_at"), [(5, 24 + 5), (24 - 1 / 3600, 24)])
def test_deaths_at_home_show_which_hour_of_utc_is_a_date(tmp_path, hour, counts_at):
    stays = [(n, n, stamp(8), stamp(104), 0, stamp(24 * (10 + n) + hour)) for n in range(5)]
    found = site(tmp_path, stays).stays.at["0", "death_time"]
    assert found == pytest.approx(240 + counts_at - 8, abs=0.01)


def test_a_death_belongs_to_one_of_two_named_admissions(tmp_path):
    stays = [("p", "1", 0, 90, 1, None, "a"), ("p", "2", 300, 350, 1, None, "b")]
    assert outcomes(site(tmp_path, stays, header=f"{STAYS} admission_id")) == [False, True]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["J", "N", "n"], [True, False, False]),
        (["Sí", "No", "?"], [True, False, None]),
        (["1,0", "0,0", None], [True, False, None]),
        (["N", "N", "N"], [False, False, False]),
        (["1", None, None], [True, False, False]),
        (["yes", "None", "unknown"], [True, False, None]),
        (["yes", "no", "moved"], [True, False, None]),
    ],
)
def test_labels_of_died(tmp_path, labels, expected):
    stays = [(at, at, 0, 9, label) for at, label in enumerate(labels)]
    assert outcomes(site(tmp_path, stays)) == expected


@pytest.mark.parametrize("labels", [["tot"] * 2 + ["N"] * 200, ["tot"] * 5 + ["1", "0"] * 20])
def test_a_label_that_matters_is_refused_by_name(labels):
    with pytest.raises(InputError, match=r"column died .* such as 'tot'"):
        yes_or_no(pd.Series(labels), "column died", of_death=True)


def test_labels_of_single_patients_are_not_quoted():
    with pytest.raises(InputError) as refusal:
        yes_or_no(pd.Series(["2021-03-01", "2021-04-01", "no"]), "column died")
    assert "2021" not in str(refusal.value)


def test_without_a_shared_clock_age_and_death_order_admissions_and_none_continues_another(tmp_path):
    stays = [
        ("p", "1", 0, 20, 1, 20, 60), ("p", "2", 0, 90, 0, None, 60), ("p", "3", 0, 50, 0, None, 59),
    ]  # fmt: skip
    found = site(tmp_path, stays, header=f"{STAYS} age").stays
    assert found[["died", "follow_up"]].T.to_dict("split", index=False) == {
        "columns": ["3", "2", "1"],
        "data": [[False, False, True], [50, 90, 20]],
    }
    assert found["spell"].is_unique
    assert not found["dated"].any()


def test_a_stay_without_an_end_lasts_until_its_last_record_and_touches_nothing(tmp_path):
    stays = [("p", "1", 0, None, 0), ("p", "2", 500, 600, 0)]
    found = site(tmp_path, stays, [("1", 5), ("1", 41), ("2", 550)]).stays
    assert found[["discharged", "died", "still_admitted"]].iloc[0].tolist() == [41, False, False]
    assert found["spell"].is_unique


def test_an_admission_inside_another_hides_no_rows(tmp_path):
    tables = mimic_iv()
    admissions, labs = tables["hosp/admissions"], tables["hosp/labevents"]
    inner = admissions[:1].assign(hadm_id=12, admittime=at(35), dischtime=at(45))
    tables["hosp/admissions"] = pd.concat([admissions, inner])
    drawn = [(None, 40), (12, 41), (None, 130)]
    tables["hosp/labevents"] = pd.concat(
        labs[:1].assign(hadm_id=hadm, charttime=at(hour)) for hadm, hour in drawn
    ).astype({"hadm_id": "Int64"})
    result = Result(write(tmp_path, tables))
    found = result.events("measurements", concept="lactate").sort_values("time")
    assert found["admission_id"].tolist() == ["10", "12", "10"]
    assert found["stay_id"].tolist() == ["100", "100", "101"]
    assert result.admissions.at["12", "spell"] == result.admissions.at["10", "spell"]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=1, max_size=7))
def test_each_moment_belongs_to_the_latest_span_that_holds_it(drawn):
    spans = [(start, start + hours) for start, hours in sorted(drawn, key=lambda one: one[0])]
    rows = pd.DataFrame(spans, columns=["admitted", "discharged"], dtype=float)
    pieces = windows(rows.assign(patient=0, admission=rows.index), "patient", "admission")
    for time in np.arange(-1, 42) + 0.5:
        holding = [key for key, (start, end) in enumerate(spans) if start <= time <= end]
        found = pieces[(pieces["after"] <= time) & (time < pieces["closes"])]
        assert len(found) == (time < max(end for _, end in spans))
        assert not holding or found["key"].item() == holding[-1]
