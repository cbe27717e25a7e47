"""The sites that were read, the rows that were dropped, and who records no infusions."""

from collections.abc import Iterable
from functools import partial

import ibis
import pandas as pd

from equipoise.features.episodes import treatment_records
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.sources.harmonise.tally import KEPT, Fault
from equipoise.sources.settings import SourceSettings

_NOTABLE_LOSS = 0.05


def describe_sites(
    admissions: pd.DataFrame,
    stays: pd.DataFrame,
    treatments: ibis.Table,
    row_counts: pd.DataFrame,
    site_notes: pd.DataFrame,
    settings: SourceSettings,
    context: ReportContext,
) -> Section:
    treated = treatment_records(treatments, stays, "vasopressor").records["stay"]
    treated = stays[stays["stay"].isin(treated)].groupby("site")
    counts = {
        "patients": admissions.groupby("site")["patient"].nunique(),
        "admissions": admissions.groupby("site").size(),
        "stays": stays.groupby("site").size(),
        "vasopressor_stays": treated.size(),
        "vasopressor_patients": treated["patient"].nunique(),
    }
    sites = site_notes[["site", "format"]].assign(
        **{name: site_notes["site"].map(n).fillna(0).astype(int) for name, n in counts.items()}
    )
    silent = _without_infusions(stays)
    totals = {name: int(sites[name].sum()) for name in ("patients", "admissions", "stays")}
    notes = site_notes.explode("notes").dropna().rename(columns={"notes": "note"})
    exhibits = [
        Exhibit(
            "sites",
            "Sites",
            "Everything that was read, before any study's exclusions. Ids are scoped to their "
            "site, so a patient seen at two sites counts twice.",
            sites,
            {"vasopressor_patients": ["vasopressor_stays"]},
            view=lambda table: table.rename(columns=_heading),
        ),
        _rows_exhibit(row_counts),
    ]
    if len(silent):
        caption = (
            "No infusion rows does not mean no treatment. These stays are left out of any study "
            "of a treatment that is known from administrations; studies of orders keep them."
        )
        title = "Hospitals that record no infusions"
        exhibits.append(
            Exhibit(
                "no_infusions",
                title,
                caption,
                silent,
                {},
                view=lambda t: t.rename(columns=_heading),
            )
        )
    if len(notes):
        caption = "Limits of the sources themselves, which every study inherits."
        title = "What the sources cannot tell"
        headed = partial(pd.DataFrame.rename, columns=str.capitalize)
        table = notes[["site", "note"]]
        exhibits.append(Exhibit("source_notes", title, caption, table, {}, view=headed))
    return Section(
        context,
        "Sites and records",
        exhibits,
        findings=[
            f"{len(sites)} {'simulated ' * context.simulated}"
            f"{'site holds' if len(sites) == 1 else 'sites hold'} "
            f"{totals['patients']:,} patients with {totals['admissions']:,} admissions and "
            f"{totals['stays']:,} stays."
        ],
        limits=[*_silence_limits(silent), *_loss_limits(row_counts), *_source_limits(site_notes)],
        methods=[_methods(set(sites["format"]), settings)],
        metrics={"data/sites": len(sites)} | {f"data/{name}": n for name, n in totals.items()},
    )


def _heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _rows_exhibit(row_counts: pd.DataFrame) -> Exhibit:
    def view(table: pd.DataFrame) -> pd.DataFrame:
        lost = table[table["reason"] != KEPT]
        share = lost["share"].map(lambda part: "<0.1%" if part < 0.001 else f"{part:.1%}")
        lost = lost[["site", "table", "reason", "rows"]].assign(share_of_table=share)
        return lost.rename(columns=_heading)

    return Exhibit(
        "dropped_rows",
        "Rows dropped, by reason",
        "Each row counts under the first reason that applies, and a wide table counts its filled "
        "cells. The CSV file also has the kept rows, so that each table adds up.",
        row_counts.assign(share=row_counts["rows"] / _table_sizes(row_counts)),
        {},
        view=view,
    )


def _table_sizes(row_counts: pd.DataFrame) -> pd.Series:
    rows = row_counts["rows"].where(row_counts["dropped"] | (row_counts["reason"] == KEPT), 0)
    return rows.groupby([row_counts["site"], row_counts["table"]]).transform("sum")


def _without_infusions(stays: pd.DataFrame) -> pd.DataFrame:
    hospitals = stays.assign(hospital=stays.get("hospital", stays["site"]).fillna(""))
    everyone = hospitals.groupby("site")
    silent = hospitals[~hospitals["records_infusions"]].groupby("site")
    table = pd.DataFrame(
        {
            "hospitals": everyone["hospital"].nunique(),
            "hospitals_left_out": silent["hospital"].nunique(),
            "stays": everyone.size(),
            "stays_left_out": silent.size(),
        }
    )
    return table.dropna().astype(int).reset_index()


def _silence_limits(silent: pd.DataFrame) -> Iterable[str]:
    for row in silent.itertuples():
        who = f"{row.site} records"
        if row.hospitals > 1:
            who = f"{row.hospitals_left_out} of {row.hospitals} hospitals at {row.site} record"
        elif row.stays_left_out < row.stays:
            who = f"Parts of {row.site}, such as its wards, record"
        yield (
            f"{who} no infusions: "
            f"{row.stays_left_out:,} stays are left out of studies of infusions, not read as "
            "untreated."
        )


def _loss_limits(row_counts: pd.DataFrame) -> Iterable[str]:
    faults = row_counts.assign(share=row_counts["rows"] / _table_sizes(row_counts))
    faults = faults[faults["reason"].isin(list(Fault)) & (faults["share"] >= _NOTABLE_LOSS)]
    for row in faults.itertuples():
        yield f"{row.site}: {row.share:.0%} of {row.table} was dropped ({row.reason})."


def _source_limits(site_notes: pd.DataFrame) -> Iterable[str]:
    if {"mimic-iii", "mimic-iv"} <= set(site_notes["format"]):
        yield (
            "MIMIC-III and MIMIC-IV share one hospital and its 2008-2012 patients, so neither is "
            "an external test of the other."
        )


def _methods(formats: set[str], settings: SourceSettings) -> str:
    text = (
        "Records were mapped to one dictionary of concepts and converted to its units. Values "
        "outside its plausible ranges were dropped, and results beyond an assay's limit were set "
        "to that limit. A result counted from when it was available, where the source says so. "
        "Follow-up ended at discharge or, if measurements stopped earlier, 6 h (or two of the "
        "stay's usual charting intervals, if longer) after the last one."
    )
    if any(name.startswith("mimic") or name == "eicu" for name in formats):
        text += (
            " In MIMIC and eICU, a lab without a result time counted from "
            f"{settings.lab_delay:g} h after its draw, and an infusion rate charted as a point "
            "held until the next entry, "
            f"for at most {settings.rate_holds_for:g} h. A missing Glasgow Coma Scale total was "
            "the plain sum of its parts, with a verbal score of 1 for intubated patients."
        )
    if "eicu" in formats:
        text += (
            f" eICU hospitals with infusion entries in under {settings.min_infusion_share:.0%} of "
            "stays were treated as not recording infusions, and monitors were read every "
            f"{settings.monitor_minutes} minutes."
        )
    return text
