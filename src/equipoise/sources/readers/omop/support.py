"""Organ support among OMOP's procedures, which have an end from version 5.4 on."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import reason
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.common_models.columns import optional
from equipoise.sources.readers.omop.tables import is_date_only, moment

TABLE = "procedure_occurrence"
NO_CLOCK = "organ support with dates but no times of day"


def read(tables: Mapping[str, ibis.Table]) -> tuple[list[Events], Mapping[str, ibis.Table]]:
    """The support, and the tables without its rows."""
    if TABLE not in tables or "procedure_concept_id" not in tables[TABLE].columns:
        return [], tables
    names = {one: name for name, ids in vocabulary("omop")["support"].items() for one in ids}
    every = tables[TABLE]
    is_support = every.procedure_concept_id.isin(list(names)).fill_null(False)
    rows = every.filter(is_support)
    dated = is_date_only(rows, "procedure").ifelse(1, 0).mean()
    intervals = rows.select(
        patient_id=rows.person_id,
        visit=optional(rows, "visit_occurrence_id", "int64"),
        treatment=rows.procedure_concept_id,
        start=moment(rows, "procedure"),
        end=optional(rows, "procedure_end_datetime", "timestamp"),
        dropped=reason((dated.over(group_by="procedure_concept_id") > 0.5, NO_CLOCK)),
    )
    others = {**tables, TABLE: every.filter(~is_support)}
    return [Events(TABLE, intervals, names, are_rates=False)], others
