import numpy as np
import pandas as pd
import pytest
from equipoise.features.linking import link_patients
from tests.onset.study import cohort_of, inputs, settings, stays_table, ward

from equipoise.errors import InputError
from equipoise.onset.overlap import validity
from equipoise.onset.table_one import count_cohorts

NEVER = np.nan


@pytest.mark.parametrize(
    ("stay", "outcome"),
    [
        ({"onset": 6.01}, (True, 6.01)),
        ({"onset": 48.0}, (True, 48)),
        ({"onset": 6.0}, "Onset in the first 6 hours"),
        ({"onset": 49.0}, (False, 48)),
        ({"age": 17.9}, "Younger than 18"),
        ({"age": NEVER}, "Younger than 18"),
        ({"length": 5.9}, "Stay not between"),
        ({"length": 600.0}, (False, 600)),
        ({"length": 601.0}, "Stay not between"),
        ({"comfort_care": 20.0, "onset": 30.0}, (False, 20)),
        ({"comfort_care": 2.0}, "Records end, or comfort care"),
        ({"follow_up": 20.0, "onset": 23.0}, (True, 23)),
        ({"follow_up": 20.0, "onset": 25.0}, (False, 24)),
        ({"records_infusions": False}, "No vasopressor records"),
    ],
)
def test_each_rule_at_its_limit(stay, outcome):
    witness = stays_table(1, stay=[1], patient=[1], onset=10.0)
    cohort, flow = cohort_of(
        inputs(pd.concat([stays_table(1, **stay), witness], ignore_index=True)), settings()
    )
    assert flow["excluded"].sum() + len(cohort) == 2
    if isinstance(outcome, str):
        assert flow.loc[flow["excluded"] == 1, "reason"].item().startswith(outcome)
    else:
        assert tuple(cohort.loc[0, ["case", "end"]]) == pytest.approx(outcome)


def test_deaths_without_onset_are_counted_apart_and_can_be_excluded():
    data = inputs(stays_table(4, died=[True, True, False, False], onset=[10, NEVER, 10, NEVER]))
    cohort, flow = cohort_of(data, settings())
    assert count_cohorts(cohort, flow["site"]).loc[
        0, ["stays", "cases", "died_untreated"]
    ].tolist() == [4, 2, 1]
    assert cohort_of(data, settings(cohort={"untreated_deaths": "exclude"}))[0][
        "stay"
    ].tolist() == [0, 2, 3]


def test_a_source_is_cut_by_a_column_without_naming_tiny_groups():
    units = ["north"] * 100 + ["south"] * 97 + ["Dr Rare's room"] * 2 + [None]
    cohort, flow = cohort_of(
        inputs(ward(200, care_unit=units)[0]), settings(cohort={"split_by": "care_unit"})
    )
    assert cohort.groupby("site").size().to_dict() == {"north": 100, "south": 97}
    assert flow["excluded"].iloc[-1] == 3
    assert validity(cohort, ["north"], "south") == "external"


@pytest.mark.parametrize("column", ["patient_id", "died", "no_such_column"])
def test_ids_outcomes_and_unknown_columns_cut_nothing(column):
    with pytest.raises(InputError, match=column):
        cohort_of(inputs(ward(20)[0]), settings(cohort={"split_by": column}))


def test_ids_link_sites_only_if_the_people_agree():
    first, strangers = ward(60, 1)[0], ward(60, 2, site="b")[0]
    later = first.iloc[:3].assign(site="c", age=first["age"] + 1)
    stays = pd.concat([first, strangers, later], ignore_index=True).assign(patient=range(123))
    assert link_patients(stays).tolist() == [*range(120), 0, 1, 2]


def test_the_mimics_and_declared_sites_are_not_external_to_each_other():
    stays = ward(200, site=np.repeat(list("abcd"), 50))[0]
    data = inputs(stays, formats=["mimic-iii", "mimic-iv", "eicu", "plain"])
    cohort = cohort_of(data, settings())[0]
    assert [validity(cohort, ["a"], site) for site in "abcd"] == [
        "internal",
        "overlapping",
        "external",
        "external",
    ]
    assert validity(cohort, ["b", "c"], "a") == "overlapping"
    cohort = cohort_of(data, settings(cohort={"overlapping_sites": [["b", "d"]]}))[0]
    assert validity(cohort, ["a"], "d") == "overlapping"
    with pytest.raises(InputError, match="nowhere"):
        cohort_of(data, settings(cohort={"overlapping_sites": [["a", "nowhere"]]}))


def test_wards_are_never_pooled_with_icus():
    def site(name, setting, cases, count):
        onset = np.where(np.arange(count) < cases, 20.0, np.nan)
        return stays_table(count, site=name, setting=setting, onset=onset)

    parts = [
        ("a", "icu", 12, 30),
        ("a", "ward", 10, 90),
        ("b", "ward", 15, 40),
        ("b", "icu", 9, 20),
    ]
    stays = pd.concat([site(*part) for part in parts], ignore_index=True)
    stays = stays.assign(stay=stays.index, patient=stays.index, patient_id=stays.index.astype(str))
    cohort, flow = cohort_of(inputs(stays), settings())
    found = cohort.groupby("site")["case"].agg(["sum", "size"])
    assert found.T.to_dict("list") == {"a": [12, 30], "a: ward": [10, 90], "b": [15, 40]}
    assert flow.groupby("site")["excluded"].sum().to_dict() == {"a": 0, "b": 20}
