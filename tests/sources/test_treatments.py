"""How long treatments last, whose they are, and what counts as given."""

# ruff: noqa: E501

import ibis
import numpy as np
import pandas as pd
import pytest
from tests.sources.native_sites import Result, table, write

from equipoise.errors import InputError
from equipoise.features.episodes import merge_episodes, treatment_records
from equipoise.features.treatment_history import TreatmentHistory
from equipoise.sources.drugs import action

STAYS = "patient_id stay_id admitted discharged age sex hospital"
ROWS = "stay_id treatment start end dose unit kind route"
RATE = "mcg/kg/min"


def site(folder, rows, stays=None):
    stays = stays or [(name, name, 0, 400) for name in sorted({row[0] for row in rows})]
    stays = [(*stay[:4], 60, "F", *stay[4:]) for stay in stays]
    return Result(write(folder, {"stays": table(STAYS, stays), "treatments": table(ROWS, rows)}))


def points(stay, name, hours, dose=0.1, unit=RATE):
    return [(stay, name, hour, None, dose, unit) for hour in hours]


def spans(result, stay, name):
    rows = result.events("treatments", stay_id=stay, treatment=name).assign(stay=0)
    return merge_episodes(rows, 0)[["start", "end"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def charted(tmp_path_factory):
    rows = [
        # Charted every hour, with stops, and with a silence.
        *points("a", "dopamine", [*range(10), *range(40, 50)], 5), *points("a", "dopamine", [50], 0),
        # Charted every eight hours, without stops.
        *points("a", "epinephrine", range(0, 41, 8)),
        # Charted only when it changes.
        *points("a", "norepinephrine", [10, 10.5, 12, 50]), *points("a", "norepinephrine", [60], 0),
        *points("b", "norepinephrine", [10, 11]), ("b", "norepinephrine", 15, None, 0.1, RATE, "Held"),
        *points("c", "norepinephrine", [10, 20], 0), *points("c", "norepinephrine", [5, 10], 0.3),
        *points("a", "ventilation", range(0, 25, 6), 1, None), *points("a", "ventilation", [27], 0, None),
        *points("a", "cefepime", range(0, 25, 8), None, None),
        *points("a", "heparin", range(0, 25, 8), 5000, None),
        *points("b", "insulin", [0, 8], 2, "units/h"), *points("b", "insulin", [3], 10, "units"),
        *points("b", "insulin", [12], 0, "units/h"),
        *points("a", "sepsis", [7], None, None), *points("b", "sepsis", [9], None, None),
        *points("b", "vasopressin", [399], 0.04, "units/min"),
        ("d", "phenylephrine", 1, None, 100, "mcg"), ("d", "phenylephrine", 2, 2.02, 0.2, "mg"),
        ("d", "epinephrine", 4, 4 + 1 / 60),
        ("d", "epinephrine", 3, None, None, None, None, "IV push"),
        ("d", "phenylephrine", 20, None, 50, "mg"), ("d", "phenylephrine", 30, 36, 1, "mg"),
        ("e", "vasopressin", 1, 2, 0.04, "units/hour"), ("e", "vasopressin", 2, 3, 2.4, "units/hour"),
        ("e", "DOXOrubicin / vinCRIStine / etoposide", 5, 29, 100, "mg"),
        *(("f", "rituximab", hour, None, 700, "mg", kind) for hour, kind in enumerate(
            ["Administered", None, "order", "Prescribed", "not_given", "held", "Cancelled", "gegeben?"]
        )),
    ]  # fmt: skip
    return site(tmp_path_factory.mktemp("charted"), rows)


@pytest.mark.parametrize(
    ("stay", "name", "expected"),
    [
        ("a", "dopamine", [[0, 11], [40, 50]]),
        ("a", "epinephrine", [[0, 56]]),
        ("a", "norepinephrine", [[10, 60]]),
        ("b", "norepinephrine", [[10, 15]]),
        ("c", "norepinephrine", [[5, 20]]),  # a stop and a new rate at one moment
        ("a", "invasive_ventilation", [[0, 27]]),
        ("b", "insulin", [[0, 12]]),  # with a bolus on top
        ("b", "vasopressin", [[399, 400]]),  # not past the discharge
        ("d", "phenylephrine", [[20, 36]]),  # a bag and a slow dose, but no push
        ("d", "epinephrine", []),
    ],
)
def test_a_point_holds_as_its_treatment_is_charted(charted, stay, name, expected):
    assert spans(charted, stay, name) == expected


@pytest.mark.parametrize("name", ["cefepime", "heparin", "sepsis"])
def test_doses_and_events_do_not_last(charted, name):
    rows = charted.events("treatments", treatment=name)
    assert len(rows)
    assert rows["end"].equals(rows["start"])


def test_only_what_is_said_to_be_given_is(charted):
    rows = charted.events("treatments", treatment="rituximab")
    assert rows["kind"].tolist() == ["given", "given", "ordered", "ordered"]
    assert charted.count("treatments", "not given") == 2
    assert charted.count("treatments", "neither given, ordered nor withheld") == 1
    assert charted.count("treatments", "a push, not an infusion") == 4


def test_a_table_of_unknown_kinds_is_refused(tmp_path):
    with pytest.raises(InputError, match="Write `kind` as given"):
        site(tmp_path, [("a", "dopamine", 1, 2, 5, RATE, "verabreicht")])


def test_a_rate_that_is_too_low_for_its_unit_has_no_equivalent(charted):
    rates = charted.events("treatments", stay_id="e", treatment="vasopressin")
    np.testing.assert_allclose(rates["norepinephrine_rate"], [np.nan, 0.1])


def test_a_mixture_counts_as_each_drug_but_as_one_row(charted):
    rows = charted.events("treatments", stay_id="e", treatment_class="antineoplastic")
    assert rows["treatment"].tolist() == ["doxorubicin", "etoposide", "vincristine"]
    assert rows["dose"].isna().all()
    assert charted.count("treatments", "kept") == len(charted.tables["treatments"]) - 2


def test_each_hospital_has_its_own_habit(tmp_path):
    hourly = [*range(12), *range(20, 32)]
    rows = [*points("a", "dopamine", hourly, 5), *points("b", "dopamine", range(0, 145, 12), 5)]
    result = site(tmp_path, rows, [("a", "a", 0, 400, "north"), ("b", "b", 0, 400, "south")])
    assert spans(result, "a", "dopamine") == [[0, 13], [20, 33]]
    assert spans(result, "b", "dopamine") == [[0, 168]]


def test_a_rate_does_not_tell_whether_another_row_will_come(tmp_path):
    """Only changes are charted. The dead need no stop, so theirs says nothing of the habit."""
    rows = [row for stay in "abcde" for row in points(stay, "dopamine", [10, 11], 5)]
    rows += [*points("a", "dopamine", [14], 0), *points("b", "dopamine", [50], 0)]
    stays = table(
        "patient_id stay_id admitted discharged died",
        [(name, name, 0, *((60, 1) if name in "cd" else (400, 0))) for name in "abcde"],
        age=60,
        sex="F",
    )
    result = Result(write(tmp_path, {"stays": stays, "treatments": table(ROWS, rows)}))
    ends = {stay: spans(result, stay, "dopamine") for stay in "bce"}
    assert ends == {"b": [[10, 50]], "c": [[10, 60]], "e": [[10, 11 + 72]]}


def test_a_silence_is_a_stop_where_a_rate_is_charted_about_hourly(tmp_path):
    hours = np.cumsum(np.random.default_rng(0).choice([0.25, 0.5, 1, 1.5], 60))
    hours[30:] += 30
    rows = [*points("a", "dopamine", hours[:-1], 5), *points("a", "dopamine", hours[-1:], 0)]
    found = spans(site(tmp_path, rows), "a", "dopamine")
    assert found == [[hours[0], hours[29] + 2], [hours[30], hours[-1]]]


@pytest.mark.parametrize(
    ("kind", "meaning"),
    [
        ("Pending administration", "withheld"), ("Infusion deferred", "withheld"),
        ("Infusion requested", "ordered"), ("in-progress", "given"),
    ],
)  # fmt: skip
def test_a_kind_is_read_by_all_its_words(kind, meaning):
    assert action(kind) == meaning


@pytest.mark.parametrize(("hours", "expected"), [(9, []), (0, [[20, 22]])])
def test_a_moment_without_a_dose_is_a_push_where_infusions_have_a_length(tmp_path, hours, expected):
    rows = [(stay, "norepinephrine", 1, 1 + hours) for stay in "ab"]
    result = site(tmp_path, [*rows, ("a", "phenylephrine", 20, 20), ("b", "phenylephrine", 20)])
    assert spans(result, "a", "phenylephrine") == expected
    assert spans(result, "b", "phenylephrine") == [[20, 22]]


def records_of(result, name="vasopressor"):
    stays = result.tables["stays"]
    records = treatment_records(ibis.memtable(result.tables["treatments"]), stays, name).records
    return records.assign(stay_id=records["stay"].map(stays.set_index("stay")["stay_id"]))


def test_a_drip_runs_on_in_the_next_stay_once_and_only_on_a_shared_clock(tmp_path):
    stays = [(who, f"{who}{n}", 20 * n, 20 * n + 19) for who in "ab" for n in (0, 1)]
    rows = [(stay, "norepinephrine", 10, 30, 0.1, RATE) for stay in ("a0", "b0")]
    rows.append(("b1", "norepinephrine", 22, 30, 0.1, RATE))
    found = records_of(site(tmp_path / "shared", rows, stays))[["stay_id", "start", "end"]]
    assert found.to_numpy().tolist() == [
        ["a0", 10, 30], ["a1", -10, 10], ["b0", 10, 30], ["b1", -10, 2], ["b1", 2, 10],
    ]  # fmt: skip
    apart = site(tmp_path / "apart", rows[:1], [("a", "a0", 0, 48), ("a", "a1", 0, 48)])
    assert records_of(apart)["stay_id"].tolist() == ["a0"]


def random_courses(random, step):
    """Each patient's true rate by hour, and the rows that chart it every `step` hours."""
    truth, rows = np.zeros((40, 200)), []
    for patient in range(len(truth)):
        start = int(random.integers(1, 60))
        hours = start + step * np.arange(random.integers(2, 12))
        for hour in hours:
            truth[patient, hour : hour + step] = rate = random.integers(1, 5) / 10
            rows.append((patient, int(hour), rate))
        rows.append((patient, int(hours[-1] + step), 0))
    return truth, rows


@pytest.mark.parametrize("step", [1, 4, 12])
def test_the_rate_is_the_true_one_however_stays_are_cut_and_other_drugs_are_charted(tmp_path, step):
    random = np.random.default_rng(step)
    truth, charted = random_courses(random, step)
    moves = random.integers(5, 100, len(truth))
    stays = [(who, f"{who}a", 0, move) for who, move in enumerate(moves)]
    stays += [(who, f"{who}b", move + random.integers(3), 200) for who, move in enumerate(moves)]

    def written(patient, hour, name, dose, unit):
        return (f"{patient}{'ab'[int(hour >= moves[patient])]}", name, hour, None, dose, unit)

    rows = [written(who, hour, "norepinephrine", rate, RATE) for who, hour, rate in charted]
    noise = zip(*random.integers([40, 200, 3], size=(300, 3)).T, strict=True)
    rows += [written(who, hour, "dopamine", 5 * dose, RATE) for who, hour, dose in noise]
    result = site(tmp_path, [rows[at] for at in random.permutation(len(rows))], stays)

    history = TreatmentHistory(records_of(result, "norepinephrine"), gap=5)
    hours = pd.concat(
        result.stays.assign(hour=hour)[["stay", "patient_id", "admitted", "discharged", "hour"]]
        for hour in range(200)
    ).query("admitted <= hour < discharged")
    found = history.rate(hours["stay"].to_numpy(), hours.eval("hour - admitted + 0.5").to_numpy())
    np.testing.assert_allclose(found, truth[hours["patient_id"].astype(int), hours["hour"]])
