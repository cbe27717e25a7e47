"""The commonest results that a common model holds and its reader skips, since no map names them."""

from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import ibis
import pandas as pd

from equipoise.sources.contract import Source
from equipoise.sources.engines.failures import reading
from equipoise.sources.readers import formats, meds
from equipoise.sources.readers.meds.codes import matches
from equipoise.sources.readers.meds.events import results
from equipoise.sources.readers.omop.tables import measured_concepts
from equipoise.sources.settings import SourceSettings
from equipoise.sources.sites import Site, open_source

SHOWN = 8


def unread_items(site: Site, settings: SourceSettings) -> pd.Series | None:
    if site.format not in ("omop", "meds"):
        return None
    form = formats()[site.format]
    specs = [
        replace(spec, keep=None, optional_columns={"measurement_source_value": "string"})
        if spec.name == "measurement"
        else spec
        for spec in form.tables(settings)
        if spec.name in ("measurement", "concept", "data")
    ]
    scratch = Path(mkdtemp(dir=site.scratch))
    form = replace(form, tables=lambda _: specs)
    with reading(f"Site {site.name}"), open_source(site, settings, scratch, form=form) as source:
        rows = _omop(source) if site.format == "omop" else _meds(source)
        if rows is None:
            return None
        counts = rows.group_by("name").agg(rows=rows.count())
        found = counts.order_by([ibis.desc("rows"), "name"]).limit(SHOWN).to_pandas()
    return found.set_index("name")["rows"]


def _omop(source: Source) -> ibis.Table | None:
    if "measurement" not in source.tables:
        return None
    rows, known = source.tables["measurement"], list(measured_concepts(source.settings))
    rows = rows.filter(rows.measurement_concept_id.notin(known), rows.value_as_number.notnull())
    if "concept" in source.tables:
        concepts = source.tables["concept"].filter(ibis._.concept_id != 0)
        rows = rows.left_join(concepts, rows.measurement_concept_id == concepts.concept_id)
    labels = [rows[name] for name in ("concept_name", "measurement_source_value") if name in rows]
    label = ibis.coalesce(*labels, ibis.literal(""))
    return rows.select(name=rows.measurement_concept_id.cast("string") + " " + label)


def _meds(source: Source) -> ibis.Table:
    events, codes = meds.events_and_codes(source)
    known = list(results(events, codes, source.settings).names)
    drugs = [*codes.infusion_start, *codes.infusion_end, *codes.given, *codes.ordered]
    rows = events.filter(
        events.value.notnull(), events.written.notin(known), ~matches(events.written, drugs)
    )
    return rows.select(name=rows.written)
