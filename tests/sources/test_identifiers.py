"""Columns that tell who a patient is never become concepts, and measurements always do."""

import numpy as np
import pytest
from tests.sources.plain import extract
from tests.sources.plain.extract import write

from equipoise.parameters import load_parameters
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites

IDENTIFIERS = ["a", "b", "c", "d", "e", "mrn", "zip", "year_of_birth"]
MEASURED = ["apache", "viral_load", "birth_weight", "count_per_ul", "marker", "hospital", "pain"]
MEASURED += ["first_viral_load"]


def columns(patients, rows=3):
    random = np.random.default_rng(0)

    def constant(values):
        return np.repeat(values, rows)

    def whole(low, high):
        return constant(random.integers(low, high, patients))

    return {
        "a": whole(10**6, 10**7),
        "b": constant(1001 + np.arange(patients)),
        "c": whole(1930, 2000) * 10_000 + whole(1, 13) * 100 + whole(1, 29),
        "d": random.integers(2 * 10**8, 3 * 10**8, patients * rows),  # one for each specimen
        "e": constant(np.linspace(-11_000, 14_000, patients).round()),  # SAS's dates of birth
        "first_viral_load": constant(np.round(np.logspace(2, 7, patients))),
        "mrn": constant(np.arange(patients)),
        "zip": whole(10_001, 10_004),
        "year_of_birth": whole(1930, 2000),
        "apache": whole(5, 45),
        "viral_load": np.round(10 ** random.uniform(2, 7, patients * rows)),
        "birth_weight": whole(500, 4500),
        "count_per_ul": random.integers(100, 400, patients * rows) * 1000,
        "marker": constant(random.lognormal(12, 0.2, patients).round(2)),
        "hospital": whole(10**6, 10**7),
        "pain": random.integers(0, 11, patients * rows),
    }


def read(folder, patients, is_long=False, **parameters):
    own = columns(patients)
    rows = [[n // 3, n % 3, *(cells[n] for cells in own.values())] for n in range(3 * patients)]
    results = [["stay_id", "time", *own], *rows]
    if is_long:
        long = [[*row[:2], *pair] for row in rows for pair in zip(own, row[2:], strict=True)]
        results = [["stay_id", "time", "concept", "value"], *long]
    content = {
        "stays": [["patient_id", "stay_id", "admitted", "discharged", "age", "sex"]]
        + [[n, n, 0, 48, 60, "F"] for n in range(patients)],
        "measurements": results,
        "treatments": [["stay_id", "treatment", "start"]],
    }
    settings = load_parameters(parameters).data_engineering
    return harmonise(find_sites(write(folder, content), settings), settings)


@pytest.mark.parametrize(("patients", "is_long"), [(8, False), (400, True)])
def test_identifiers_are_told_from_measurements_by_name_or_behaviour(tmp_path, patients, is_long):
    found = read(tmp_path, patients, is_long)
    assert set(found.concept_profile["concept"]) == set(MEASURED)
    assert set(found.measurements.concept.to_list()) == set(MEASURED)
    assert [text.split()[0] for text in found.site_notes["findings"][0]] == sorted(IDENTIFIERS)


def test_a_word_in_the_row_of_units_makes_no_measurement_of_a_record_number(tmp_path):
    content = extract.tables()
    rows = [[None, None, "bpm", "number"], ["01", extract.at(1), 80, 4821733]]
    content["measurements"] = [["stay_id", "time", "HR", "MRN"], *rows]
    found = extract.read(write(tmp_path, content | {"patient 4821733": [["a"]]}))
    assert list(found.concept_profile["concept"]) == ["heart_rate"]
    assert "4821733" not in str(found.site_notes["findings"][0])


def test_a_column_that_a_setting_names_is_kept(tmp_path):
    found = read(
        tmp_path,
        8,
        data_engineering={"concept_names": {"a": "a"}},
        treatment_variation={"variables": {"labs_of_interest": ["b"]}},
    )
    assert set(found.concept_profile["concept"]) == {"a", "b", *MEASURED}
