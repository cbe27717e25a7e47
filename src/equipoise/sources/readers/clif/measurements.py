"""CLIF's vitals, labs, coma scores, FiO2 and urine. Its categories are the dictionary's aliases."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import NOT_ASKED_FOR, Events
from equipoise.sources.expressions import later, reason, trimmed
from equipoise.sources.readers.common_models.columns import decimal, optional
from equipoise.sources.written import no_number, result

# Where CLIF's unit is not the dictionary's, a row without a unit is in CLIF's.
_OWN_UNITS = (("calcium_ionized", "mg/dL"), ("troponin_i", "ng/L"), ("troponin_t", "ng/L"))
_LINE = "(^|[^a-z])(arterial|art|abp|a-?line|invasive)([^a-z]|$)"
_NO_LINE = "non.?invasive|cuff|nibp|mean arterial (blood )?pressure"
_BLOOD = "blood|plasma|serum|arterial|venous|capillary|^(unknown|missing|na|none|)$"
_URINE = "urin|urethral|nephrostomy|urostomy|suprapubic"


def read(tables: Mapping[str, ibis.Table], lab_delay: float) -> list[Events]:
    readers = {
        "vitals": _vitals,
        "labs": lambda rows: _labs(rows, lab_delay),
        "patient_assessments": _coma_scores,
        "respiratory_support": _oxygen,
        "output": _urine,
    }
    return [
        Events(name, reader(tables[name])) for name, reader in readers.items() if name in tables
    ]


def _vitals(rows: ibis.Table) -> ibis.Table:
    category = trimmed(rows.vital_category).lower()
    labels = [optional(rows, name).lower() for name in ("meas_site_name", "vital_name")]
    site, name = (label.re_replace(_NO_LINE, "").re_search(_LINE) for label in labels)
    is_line = category.isin(["sbp", "dbp", "map"]) & (site | name)
    return _charted(rows, is_line.ifelse(category + "_arterial", category), rows.vital_value)


def _coma_scores(rows: ibis.Table) -> ibis.Table:
    """As in the other formats, the total is the plain sum, with 1 for an untestable voice.

    Sites' own totals differ for intubated patients, so one is used only where a part is missing.
    """
    category, value = rows.assessment_category.lower(), decimal(rows.numerical_value)
    is_silent = ((category == "gcs_verbal") & value.isin([0, 1])).fill_null(False)
    why = (value == 0).ifelse("gcs_verbal_tube", "gcs_verbal_none")
    scores = _charted(rows, is_silent.ifelse(why, category), is_silent.ifelse(1.0, value))
    parts = [
        (scores.concept.startswith(f"gcs_{part}") & scores.value.notnull()).ifelse(1, 0)
        for part in ("eye", "verbal", "motor")
    ]
    found = [part.max().over(group_by=["admission_id", "time"]) for part in parts]
    is_summed = (scores.concept == "gcs_total") & (found[0] + found[1] + found[2] == 3)
    return scores.mutate(
        dropped=is_summed.ifelse("a total that is summed from its parts", scores.dropped)
    )


def _oxygen(rows: ibis.Table) -> ibis.Table:
    rows = rows.filter(rows.fio2_set.notnull())
    return _charted(rows, ibis.literal("fio2"), rows.fio2_set)


def _urine(rows: ibis.Table) -> ibis.Table:
    """Drafts of CLIF 3.0 call the value `output_volume`."""
    group, category, name, unit = (
        trimmed(optional(rows, f"output_{part}")).lower()
        for part in ("group", "category", "name", "unit")
    )
    value = optional(rows, "output_value" if "output_value" in rows else "output_volume")
    is_urine = ibis.coalesce(group, category, name).re_search(_URINE).fill_null(False)
    return rows.select(
        admission_id=rows.hospitalization_id,
        concept=ibis.literal("urine"),
        time=rows.recorded_dttm,
        value=decimal(value),
        dropped=reason(
            (~is_urine, NOT_ASKED_FOR),
            (unit.startswith("occurrence"), "a count, not a volume"),
            (name.re_search("irrig|cbi"), "mixed with irrigant"),
        ).fill_null(no_number(value)),
    )


def _charted(rows: ibis.Table, concept: ibis.Value, value: ibis.Value) -> ibis.Table:
    return rows.select(
        admission_id=rows.hospitalization_id,
        concept=concept,
        time=rows.recorded_dttm,
        value=decimal(value),
        dropped=no_number(value).fill_null(reason((concept.isnull(), "in no category"))),
    )


def _with_fluid(name: ibis.Value, specimen: ibis.Value) -> ibis.Value:
    """Any other fluid than blood joins the name, as in `creatinine urine`."""
    fluid = trimmed(specimen).lower()
    is_apart = ~fluid.re_search(_BLOOD) & ~name.lower().contains(fluid)
    return is_apart.fill_null(False).ifelse(name + " " + fluid, name)


def _labs(rows: ibis.Table, delay: float) -> ibis.Table:
    drawn = optional(rows, "lab_collect_dttm", "timestamp")
    written = optional(rows, "lab_value").cast("string")
    read = result(written, decimal(rows.lab_value_numeric))
    unit = trimmed(optional(rows, "reference_unit")).nullif("")
    return rows.select(
        admission_id=rows.hospitalization_id,
        concept=_with_fluid(rows.lab_category, optional(rows, "lab_specimen_category")),
        time=drawn.fill_null(rows.lab_result_dttm),
        available=rows.lab_result_dttm.fill_null(later(drawn, delay)),
        **read,
        unit=unit.fill_null(rows.lab_category.lower().cases(*_OWN_UNITS)),
        dropped=no_number(read["value"], written).fill_null(
            reason((rows.lab_category.isnull(), "in no category"))
        ),
    )
