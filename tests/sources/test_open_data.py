"""Counts on the open data sets, against answers that were counted with separate SQL."""

import pytest
from tests.sources.native_sites import settings

from equipoise.features.episodes import treatment_records
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites


def read(folder):
    return harmonise(find_sites(folder, settings()), settings())


def counts(tables, treatment="vasopressor", adults=True, observed=True):
    """For each site: stays, stays with the treatment, and cases that start it after 6 hours."""
    stays = tables.stays
    starts = treatment_records(tables.treatments, stays, treatment).records.groupby("stay")["start"]
    first, length = stays["stay"].map(starts.min()), stays["discharged"] - stays["admitted"]
    is_case = (first > 6) & (first <= (stays["follow_up"] if observed else length))
    is_case &= length.between(6, 600) & ((stays["age"] >= 18) | (not adults))
    rows = stays.assign(stays=1, treated=first.notna(), cases=is_case)
    return rows.groupby("site")[["stays", "treated", "cases"]].sum().T.to_dict("list")


def test_the_three_native_demos(real_data):
    tables = read(real_data / "native")
    found = counts(tables)
    assert found["mimic-iv"] == [140, 52, 11]
    assert found["mimic-iii"][:2] == [136, 47]
    patients = tables.admissions.groupby("site")["patient"].nunique()
    assert patients.to_dict() == {"eicu": 1841, "mimic-iii": 100, "mimic-iv": 100}
    units = tables.stays[tables.stays["site"] == "eicu"]
    reporting = units.groupby("hospital")["records_infusions"].all()
    assert (len(units), len(reporting), reporting.sum()) == (2520, 186, 123)
    charted = tables.row_counts.query("site == 'mimic-iv' and table == 'chartevents'")
    assert charted["rows"].sum() == 668_862


def test_eicu_regions(real_data):
    tables = read(real_data / "plain/eicu-regions")
    assert counts(tables, adults=False, observed=False) == {
        "west": [447, 67, 32],
        "midwest": [464, 56, 20],
        "other": [639, 116, 36],
    }
    assert tables.stays["follow_up"].max() == pytest.approx(170, abs=1.5)  # values stop at hour 169


def test_the_2019_challenge(real_data):
    assert counts(read(real_data / "plain/challenge-2019"), "sepsis_label") == {
        "hospital_a": [20_336, 1790, 1410],
        "hospital_b": [20_000, 1142, 815],
    }


def test_diabetes(real_data):
    tables = read(real_data / "plain/uci-diabetes")
    assert (tables.stays["patient"].nunique(), len(tables.stays)) == (71_518, 101_766)
    assert len(tables.stays) - tables.treatments.stay.nunique().execute() == 23_403
