"""labevents: every lab, with the time at which its result came back."""

import ibis

from equipoise.sources.contract import Events, Source
from equipoise.sources.dictionary import concept
from equipoise.sources.expressions import later
from equipoise.sources.readers.mimic.items import items, owners
from equipoise.sources.written import bound, no_number, result

_CENSORED = "^ *([<>]=?|LESS THAN|GREATER THAN) *([0-9]*[.]?[0-9]+)"


def labs(source: Source, release: str) -> list[Events]:
    events, gases = source.tables["labevents"], items("gases")
    # MIMIC-III has no specimen id: there, a specimen is a patient's rows of one time.
    keys = ["specimen_id"] if "specimen_id" in events.columns else ["subject_id", "charttime"]
    types = events.filter(events.itemid.isin(items("specimen_type")))
    kind = ibis.cases(
        (types.value.upper().startswith("ART"), "arterial"),
        (types.value.upper().re_search("VEN|MIX"), "venous"),
        else_="unknown",
    )
    specimens = types.group_by(keys).aggregate(
        blood=(kind.min() == kind.max()).ifelse(kind.min(), "unknown")
    )
    gas = events.filter(events.itemid.isin(list(gases))).left_join(specimens, keys)
    gas_code = gas.itemid.cast("string") + " " + gas.blood.fill_null("unknown")
    gas_names = {f"{item} {blood}": name for item in gases for blood, name in gases[item].items()}
    others = events.filter(events.itemid.notin(list(gases)) | events.itemid.isnull())
    delay = source.settings.lab_delay
    return [
        Events("labevents", _results(gas, gas_code, delay), gas_names),
        Events(
            "labevents",
            _results(others, others.itemid, delay),
            lab_names(source.tables["d_labitems"]),
            items("lab_units")[release],
        ),
    ]


def lab_names(labels: ibis.Table) -> dict[int, str]:
    """Each id's concept. Labels repeat across fluids, so any fluid but blood joins the name."""
    names = {}
    for item, label, fluid in (
        labels.to_pandas()[["itemid", "label", "fluid"]].fillna("").to_numpy()
    ):
        label, fluid = label.strip().lower() or f"lab {item}", fluid.strip().lower()
        listed, expected = items("labs").get(item, (None, ""))
        if fluid != "blood":
            name = label if fluid in label else f"{label} {fluid}"
            # A day's collection, as "urine volume", is not the bedside's urine output.
            names[item] = f"sample {name}" if concept(name).known else name
        elif listed and expected in label:
            names[item] = listed
        else:  # a sample's temperature is not the patient's, and its pH may be venous
            found = concept(label)
            is_mistaken = found.kind == "vital" or found.name == "ph"
            names[item] = f"sample {label}" if is_mistaken else label
    return names


def _results(events: ibis.Table, code: ibis.Value, delay: float) -> ibis.Table:
    """A result beyond the assay's limit has no `valuenum`; it counts as that limit."""
    read = result(events.value, events.valuenum)
    if "comments" in events.columns:
        limit = events.comments.upper().re_extract(_CENSORED, 2).nullif("").cast("float64")
        read["bound"] = read["value"].isnull().ifelse(bound(events.comments), read["bound"])
        read["value"] = read["value"].fill_null(limit)
    available = later(events.charttime, delay)
    if "storetime" in events.columns:
        available = events.storetime.fill_null(available)
    return events.select(
        **owners(events),
        concept=code,
        time=events.charttime,
        available=available,
        **read,
        unit=events.valueuom,
        dropped=no_number(read["value"], events.value),
    )
