"""What a measurement's name says: its concept, its unit, and the fluid that it was measured in."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

import ibis

from equipoise.sources.dictionary import concept
from equipoise.sources.expressions import trimmed
from equipoise.sources.names import snake

SPECIMEN_COLUMNS = ["specimen", "specimen_type", "specimen_source", "specimen_name", "material"]
SPECIMEN_COLUMNS += ["fluid", "body_fluid", "sample_type", "sample"]

_NOT_ARTERIAL_BLOOD = (
    "(urine?|csf|cerebrospinal|liquor|ascites|ascitic|pleura|peritoneal|pericardial|synovial|joint"
    "|drain|stool|sputum|lavage|dialysate|marrow|bile|gastric|saliva|amniotic|fluid|^ven|venous"
    "|^(?:u|ur|bal|vbg)$)"
)
_IN_FULL = {"u": "urine", "ur": "urine", "urin": "urine", "vbg": "venous"}
_IN_VEINS = {"ph": "ph_venous", "pao2": "po2_venous", "paco2": "pco2_venous", "sao2": "so2_venous"}


def names_and_units(
    written: Collection[str], own: Mapping[str, str], given: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Part names such as `Creatinine (µmol/L)` in two, and add the units from the settings."""
    names, units, keys = {}, {}, set(map(snake, written))
    for name in written:
        key = snake(name)
        is_minimum = key.endswith("_min") and f"{key[:-4]}_max" in keys  # not "per minute"
        if not is_minimum and (found := _with_unit(key, own)):
            names[name], units[name] = found
        meant = concept(names.get(name, own.get(key, key))).name
        for label, unit in given.items():
            if snake(label) == key or concept(label).name == meant:
                units[name] = unit
    return names, units


def fluid(specimens: Sequence[ibis.Value]) -> ibis.Value:
    """The word that tells a specimen from arterial blood or serum, or an empty text.

    Of several columns, one may hold the specimen's number and another its kind.
    """
    texts = (trimmed(one.cast("string")).lower() for one in specimens)
    words = (text.re_extract(_NOT_ARTERIAL_BLOOD, 1).nullif("") for text in texts)
    return ibis.coalesce(*words, "") if specimens else ibis.literal("")


def with_fluid(name: ibis.Value, word: ibis.Value) -> ibis.Value:
    """A code for the concept in that fluid, which `in_fluid` names."""
    return (word == "").ifelse(name, name + "|" + word)


def in_fluid(name: str, word: str) -> str:
    """Urine's creatinine is another concept than blood's."""
    found, word = concept(name), _IN_FULL.get(word, word)
    if word.startswith("ven"):
        return _IN_VEINS.get(found.name, name)
    is_own = word and found.kind == "lab" and word not in found.name
    return f"{found.name} {word}" if is_own else name


def _with_unit(key: str, own: Mapping[str, str]) -> tuple[str, str] | None:
    words = key.split("_")
    for cut in range(1, len(words)):
        head, tail = "_".join(words[:cut]), "_".join(words[cut:])
        entry = concept(own.get(key) or own.get(head, head))
        if concept(key).known and concept(key).name != entry.name:
            continue
        if unit := _unit_suffixes(entry.name).get(tail.replace("μ", "u")):
            return entry.name, unit
    return None


@cache
def _unit_suffixes(name: str) -> dict[str, str]:
    entry = concept(name)
    units = (*entry.other_units, entry.unit) if entry.known else ()
    suffixes = {snake(unit).replace("μ", "u"): unit for unit in units}
    return {suffix: unit for suffix, unit in suffixes.items() if not suffix.isdigit()}
