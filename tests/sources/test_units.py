"""Empty units, values that fit another unit, bounds and flags."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from tests.sources import common_model_sites, native_sites
from tests.sources.native_sites import Result, at
from tests.sources.plain.extract import read, write

from equipoise.errors import InputError
from equipoise.sources.dictionary import concept
from equipoise.sources.harmonise.measurements import VAGUE_BOUND
from equipoise.sources.harmonise.units import NO_UNIT, OTHER_UNIT
from equipoise.sources.unit_fit import Spread, better_unit


def site(folder, results, header=("concept", "value", "unit"), patients=6):
    """Each result goes to the next patient, at a time of its own."""
    rows = [[n % patients, n / 100, *result] for n, result in enumerate(results)]
    content = {
        "stays": [["patient_id", "stay_id", "admitted", "discharged", "age", "sex"]]
        + [[n, n, 0, 48, 60, "F"] for n in range(patients)],
        "measurements": [["stay_id", "time", *header], *rows],
        "treatments": [["stay_id", "treatment", "start"]],
    }
    return write(folder, content)


def values(found):
    rows = found.measurements.to_pandas().sort_values("time")
    return rows.groupby("concept")["value"].agg(lambda own: own.round(2).tolist()).to_dict()


def dropped(found):
    counts = found.row_counts.query("dropped")
    return dict(zip(counts["reason"], counts["rows"], strict=True))


def test_an_empty_unit_is_the_other_rows_or_is_dropped_but_never_wrong(tmp_path):
    results = [
        *(("glucose", 8, "mmol/L"), ("glucose", 12, "mmol/L"), ("glucose", 15, None)),
        *(("magnesium", 0.8, "mmol/L"), ("magnesium", 2, "mg/dL"), ("magnesium", 1.1, None)),
        *(("temperature", 100.4, "°F"), ("temperature", 37.2, "°C"), ("temperature", 36.5, None)),
        *(("creatinine", 88.4, "µmol/L"), ("creatinine", 1.2, None)),
        *(("lactate", 18, "mg/dL"), ("lactate", 7, None), ("lactate", 8, None)),
        *(("sodium", 140, "mEq/L"), ("sodium", 150, None)),
    ]
    found = read(site(tmp_path, results))
    assert values(found) == {
        "glucose": [144.16, 216.24, 270.3],
        "magnesium": [1.94, 2],
        "temperature": [38, 37.2, 36.5],
        "creatinine": [1, 1.2],
        "lactate": [2],
        "sodium": [140, 150],
    }
    assert dropped(found) == {NO_UNIT: 3}


def test_values_in_another_unit_are_set_aside_until_a_setting_names_it(tmp_path):
    results = [("calcium", 2.25, None), ("temperature", 99.5, None), ("magnesium", 0.8, "mg/dL")]
    results += [("phosphate", 3.5, None), ("hemoglobin", 12, "g/L")]
    found = read(site(tmp_path, [row for row in results for _ in range(12)]))
    assert (list(values(found)), dropped(found)) == (["phosphate"], {OTHER_UNIT: 48})
    calcium, _, magnesium, temperature = found.site_notes["findings"][0]
    assert 'concept_units, such as {calcium: "mmol/L"}' in calcium
    assert '{concept: magnesium, unit: "mg/dL", factor: 2.43, site: ' in magnesium
    assert "fit °F" in temperature

    units = [{"concept": "magnesium", "unit": "mg/dL", "factor": 2.43}]
    own = {"concept_units": {"calcium": "mg/dL", "temperature": "°F"}}
    back = {name: found[0] for name, found in values(read(tmp_path, own, units=units)).items()}
    assert back == {"calcium": 2.25, "magnesium": 1.94, "phosphate": 3.5, "temperature": 37.5}


def test_the_entry_that_a_finding_offers_mends_its_site_and_no_other(tmp_path):
    for name, (magnesium, calcium) in {"St. Mary, 2": (0.8, 2.25), "west": (2, 9)}.items():
        site(tmp_path / name, [("magnesium", magnesium, "mg/dL"), ("calcium", calcium, None)] * 12)
    findings = read(tmp_path).site_notes["findings"][0]
    units = list(map(yaml.safe_load, re.findall("{concept.*?}", " ".join(findings))))
    assert read(tmp_path, units=units).concept_profile["median"].round(1).tolist() == [9, 1.9, 9, 2]
    with pytest.raises(InputError, match="no site 'east'"):
        read(tmp_path, units=[units[0] | {"site": "east"}])


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        (("concept", "value", "Units"), ("glucose", 10, "mmol/L"), {"glucose": [180.2]}),
        (("glucose", "glucose UOM"), (10, "mmol/L"), {"glucose": [180.2]}),
        (("rbc", "rbc_units"), (4, 2), {"rbc": [4], "rbc_units": [2]}),
        (("Specimen", "Cr", "HR"), ("UR", 22, 80), {"creatinine_urine": [22], "heart_rate": [80]}),
        (
            ("concept", "value", "specimen", "specimen_type"),
            ("pH", 7.3, "S-1", "Venous"),
            {"ph_venous": [7.3]},
        ),
        (("HR", "diagnosis", "record"), (80, "A41.9", "H123"), {"heart_rate": [80]}),
    ],
)
def test_units_specimens_and_codes_in_other_columns(tmp_path, header, row, expected):
    assert values(read(site(tmp_path, [row], header))) == expected


def test_a_unit_for_plain_tables_leaves_other_formats_alone(tmp_path):
    folder = native_sites.write(tmp_path / "boston", native_sites.mimic_iii())
    in_pounds = {"concept_units": {"weight": "lb"}}
    assert Result(folder, plain=in_pounds).values("weight") == [50, 60]


def test_one_patients_values_say_nothing_about_the_unit(tmp_path):
    assert not dropped(read(site(tmp_path, [("bilirubin", 12, None)] * 12, patients=1)))


@pytest.mark.parametrize(
    ("name", "spread", "is_stated", "unit"),
    [
        ("bilirubin", (5, 12, 40), False, "µmol/L"),
        ("lactate", (8, 18, 29), False, "mg/dL"),
        ("paco2", (5, 5.4, 7), True, "kPa"),
        ("weight", (125, 180, 250), False, "lb"),
        ("calcium", (2.2, 8.4, 9.4), False, "mmol/L"),  # two laboratories
        ("bilirubin", (5, 12, 40), True, None),  # a liver unit
        ("bilirubin", (0.6, 12, 40), False, None),
        ("lactate", (4, 6, 11), False, None),  # shock
        ("hemoglobin", (6, 7.1, 9), True, None),
        ("troponin_t", (0.5, 9, 20), False, None),
        ("troponin_t", (5, 14, 90), False, "ng/L"),
        ("platelets", (5, 20, 60), False, None),
    ],
)
def test_another_unit_is_told_from_disease(name, spread, is_stated, unit):
    assert better_unit(concept(name), Spread(*spread), is_stated) == unit


def test_flags_bounds_and_units_beside_a_number(tmp_path):
    cells = {
        "lactate": ["6,2 H", "8,1*", "7,5 (HH)", "↑ 9", "0,3 L", "> 15", "<10", "2+"],
        "potassium": ["4,1", "less than 10", "<1,5", ">2", "GREATER THAN 9"],
        "glucose": [
            "20 mmol/L H",
            "20 (H) mmol/L",
            "400 [HH]",
            "410 CH",
            "420 ↑↑",
            "**430",
            "H 440",
        ],
        "urine": ["1,5 L", "200", "2 L H"],
        "troponin_t": ["<0,03"],
    }
    found = read(site(tmp_path, [(name, cell, None) for name in cells for cell in cells[name]]))
    assert values(found) == {
        "lactate": [6.2, 8.1, 7.5, 9, 0.3, 15],
        "glucose": [360.4, 360.4, 400, 410, 420, 430, 440],
        "potassium": [4.1, 1.5, 9],
        "urine": [1500, 200, 2000],
        "troponin_t": [0.03],
    }
    assert dropped(found) == {VAGUE_BOUND: 3, "value is missing or not a number": 1}


def test_other_fluids_stay_apart_from_blood(tmp_path):
    results = [
        *(("Creatinine", 1.1, "Serum"), ("Creatinine", 22, "Urine, random")),
        *(("albumin", 1, "ASCITES"), ("urine", 90, "urine")),
        *(("pH", 7.3, "Venous blood"), ("pH", 7.4, None), ("lactate", 2, "venous")),
    ]
    assert values(read(site(tmp_path, results, ("concept", "value", "specimen")))) == {
        "creatinine": [1.1],
        "creatinine_urine": [22],
        "albumin_ascites": [1],
        "ph_venous": [7.3],
        "ph": [7.4],
        "lactate": [2],
        "urine": [90],
    }


def _added(rows, **columns):
    more = pd.DataFrame(columns)
    same = rows.iloc[[0] * len(more)].reset_index(drop=True).drop(columns=columns, errors="ignore")
    return pd.concat([rows, same.join(more)], ignore_index=True)


def potassiums(name):
    """4.2, one that is only known to be under 10, and 6.5 with a flag."""
    texts, numbers, times = ["4.2", "<10", "6.5 H"], [4.2, np.nan, np.nan], [*map(at, (21, 22, 23))]
    if name == "mimic_iv":
        tables, path = native_sites.mimic_iv(), "hosp/labevents"
        tables["hosp/d_labitems"].loc[99] = (50971, "Potassium", "Blood")
        own = {"itemid": 50971, "value": texts, "valuenum": numbers, "charttime": times}
    elif name == "eicu":
        tables, path = native_sites.eicu(), "lab"
        own = {"labname": "potassium", "labresulttext": texts, "labresult": [4.2, 10, np.nan]}
        own |= {"labresultoffset": [1, 2, 3], "labmeasurenamesystem": "mmol/L"}
    elif name == "clif":
        tables, path = common_model_sites.clif(), "clif_labs"
        own = {"lab_category": "potassium", "lab_value": texts, "lab_value_numeric": numbers}
        own |= {"lab_collect_dttm": times, "reference_unit": "mmol/L"}
    elif name == "meds":
        tables, path = common_model_sites.meds(), "data"
        own = {"code": "LAB//50971//mEq/L", "text_value": texts, "numeric_value": numbers}
        own |= {"time": times}
    else:
        tables, path = common_model_sites.omop(), "measurement"
        own = {"measurement_concept_id": 3023103, "value_as_number": [4.2, 10, 6.5]}
        own |= {"operator_concept_id": pd.array([None, 4171756, None]), "unit_concept_id": 8753}
        own |= {"measurement_datetime": times}
    return tables | {path: _added(tables[path], **own)}


@pytest.mark.parametrize("name", ["mimic_iv", "eicu", "clif", "meds", "omop"])
def test_a_vague_bound_is_no_result_in_any_format(tmp_path, name):
    assert Result(native_sites.write(tmp_path, potassiums(name))).values("potassium") == [4.2, 6.5]


def test_the_common_models_own_units_for_a_ratio_and_for_red_cells(tmp_path):
    tables = common_model_sites.omop()
    inr = {"measurement_concept_id": [3022217], "value_as_number": 1.4, "unit_concept_id": 8523}
    tables["measurement"] = _added(tables["measurement"], **inr)
    assert Result(native_sites.write(tmp_path, tables)).values("inr") == [1.4]
    assert concept("rbc").conversion("cells/ul").factor * 4_500_000 == pytest.approx(4.5)


def test_a_new_name_that_resembles_ours_is_no_slip(tmp_path):
    own = {"IBIL": "bilirubin_indirect"}
    found = read(site(tmp_path, [("IBIL", 2, None)]), concept_names=own)
    assert values(found) == {"bilirubin_indirect": [2]}
