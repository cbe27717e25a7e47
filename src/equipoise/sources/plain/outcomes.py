"""Outcomes in a table of their own, which become further columns of the stays."""

from dataclasses import replace

import ibis

from equipoise.errors import InputError
from equipoise.sources.contract import KEPT, PART, UNKNOWN_ID
from equipoise.sources.plain.cells import PlainTable
from equipoise.sources.plain.numbers import filled
from equipoise.sources.plain.results import COLUMN_ADVICE

IDS = ("stay_id", "admission_id", "patient_id")


def with_outcomes(
    stays: PlainTable, outcomes: PlainTable
) -> tuple[PlainTable, dict[tuple[str, str], int], list[str]]:
    """The stays, what became of the outcomes' rows, and their columns that the stays have too."""
    key = next(iter(stays.present(*outcomes.present(*IDS))), None)
    if key is None:
        raise InputError(f"{outcomes.origin} has no column stay_id. {COLUMN_ADVICE}")
    columns = [name for name in outcomes.rows.columns if name not in (*IDS, PART)]
    added = [name for name in columns if name not in stays.rows.columns]
    theirs = outcomes.rows.select(*added, _key=_text(outcomes.rows[key]))
    ours = stays.rows.mutate(_key=_text(stays.rows[key]))
    matched = theirs.semi_join(ours, "_key")
    kept, everything = int(matched.count().execute()), int(theirs.count().execute())
    once = matched.distinct()
    if repeats := int((once.count() - once["_key"].nunique()).execute()):
        raise InputError(
            f"{outcomes.origin}: {repeats:,} rows repeat a {key} with other contents. Give each "
            "outcome a column, or leave the table out by beginning its name with _."
        )
    joined = ours.left_join(once, "_key").select(*stays.rows.columns, *added)
    if key == "patient_id" and "died" in added:
        _refuse_unless_one_admission(joined, outcomes.origin)
    counts = {(outcomes.name, KEPT): kept, (outcomes.name, UNKNOWN_ID): everything - kept}
    return replace(stays, rows=joined), counts, sorted(set(columns) - set(added))


def _text(ids: ibis.Value) -> ibis.Value:
    text = filled(ids.cast("string"))
    return text if ids.type().is_string() else text.re_replace("[.]0+$", "")


def _refuse_unless_one_admission(stays: ibis.Table, origin: str) -> None:
    admission = stays["admission_id" if "admission_id" in stays.columns else "stay_id"]
    counts = stays.group_by("patient_id").agg(n=admission.nunique())
    if several := int(counts.count(where=counts.n > 1).execute()):
        raise InputError(
            f"{origin} gives `died` by patient, but {several:,} patients have several admissions. "
            "Add a column stay_id or admission_id, or give a death_time instead."
        )
