"""Organ support from MEDS events that start and end it."""

from collections.abc import Sequence

import ibis

from equipoise.sources.common_model_settings import CodeMap
from equipoise.sources.contract import Events
from equipoise.sources.readers.meds.codes import pick, with_ends
from equipoise.sources.readers.meds.events import TABLE
from equipoise.sources.readers.mimic.support import procedure_items


def read(events: ibis.Table, codes: CodeMap) -> list[Events]:
    """Each kind of dialysis pairs off on its own, since two may overlap."""
    if not codes.support_start:
        return []
    names = {str(item): name for item, name in procedure_items().items()}

    def named(templates: Sequence[str]) -> ibis.Table:
        rows = pick(events, templates, "treatment", "mimic_item")
        rows = rows.filter(rows.treatment.notnull() | rows.mimic_item.isin(list(names)))
        return rows.mutate(treatment=rows.treatment.fill_null(rows.mimic_item))

    starts = named(codes.support_start)
    ends = named(codes.support_end) if codes.support_end else starts.limit(0)
    rows = with_ends(starts, ends, ["patient_id", "treatment"])
    intervals = rows.select("patient_id", "treatment", "end", start=rows.time)
    return [Events(TABLE, intervals, names, are_rates=False)]
