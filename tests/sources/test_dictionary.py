import pytest

from equipoise.sources.dictionary import concept, concepts
from equipoise.sources.names import snake, vocabulary


@pytest.mark.parametrize(
    ("name", "unit", "written", "expected"),
    [
        ("temperature", "°F", 212, 100),
        ("temperature", "[degF]", 32, 0),
        ("temperature", "deg C", 37, 37),
        ("temperature", "K", 310.15, 37),
        ("creatinine", "µmol/L", 88.4, 1),
        ("creatinine", "UMOL / l", 176.8, 2),
        ("bilirubin", "mcmol/L", 17.1, 1),
        ("glucose", "mmol/l", 5, 90.1),
        ("bun", "mmol/L", 10, 28),
        ("hemoglobin", "g/L", 140, 14),
        ("hematocrit", "L/L", 0.42, 42),
        ("platelets", "G/L", 250, 250),
        ("wbc", "x10^9/L", 7, 7),
        ("wbc", "#/uL", 7000, 7),
        ("pao2", "kPa", 10, 75.0062),
        ("troponin_t", "ng/L", 14, 0.014),
        ("calcium_ionized", "mg/dL", 4.8, 1.2),
        ("sodium", "mEq/L", 140, 140),
        ("weight", "lb", 100, 45.359237),
        ("lactate", None, 2, 2),
    ],
)
def test_conversions(name, unit, written, expected):
    factor, offset = concept(name).conversion(unit)
    assert written * factor + offset == pytest.approx(expected, abs=1e-5)


def test_a_unit_of_another_quantity_is_unknown():
    assert concept("creatinine").conversion("mmHg") is None
    assert concept("calcium").conversion("mEq/L").factor != 1


def test_names_in_any_spelling_and_unknown_ones():
    assert concept(" Heart  RATE").name == "heart_rate"
    assert concept("Neutrophils %").name == "neutrophils_percent"
    assert concept("urine").summed
    unknown = concept("Beta-2 Microglobulin")
    assert (unknown.name, unknown.kind, unknown.known) == ("beta_2_microglobulin", "lab", False)


def test_the_dictionary_agrees_with_itself():
    for name, entry in concepts().items():
        low, high = entry.range
        assert low <= entry.normal <= high, name
        assert not entry.reference or entry.reference[0] <= entry.normal <= entry.reference[1], name
        assert {concept(spelling).name for spelling in (name, entry.label, *entry.aliases)} == {
            name
        }
        assert {entry.also or name, *entry.sum_of, *entry.percent_of} <= set(concepts()), name


def test_the_readers_name_only_concepts_that_exist():
    mimic, eicu = vocabulary("mimic"), vocabulary("eicu")
    named = {*mimic["charted"], *(name for name, _ in mimic["labs"].values())}
    for table in ("vitalperiodic", "vitalaperiodic", "nursecharting"):
        named |= set(eicu[table].values())
    assert set(map(snake, named)) <= set(concepts())
