"""Who was studied."""

import pandas as pd

from equipoise.onset.settings import CohortSettings
from equipoise.onset.table_one import OUTCOMES, QUANTILES, count_cohorts
from equipoise.report.formats import listing, plural
from equipoise.report.legacy import Exhibit, flow_exhibit
from equipoise.report.section import ReportContext, Section


def cohort_section(
    cohort: pd.DataFrame,
    flow: pd.DataFrame,
    description: pd.DataFrame,
    treatment: str,
    settings: CohortSettings,
    context: ReportContext,
) -> Section:
    counts = count_cohorts(cohort, flow["site"])
    small = counts[~counts["modelled"]]
    limits = []
    if len(small) and len(cohort):
        sizes = [f"{row.site} ({context.count(row.case_patients)})" for row in small.itertuples()]
        limits.append(
            f"Not modelled, with fewer than {settings.min_cases} cases (case patients in "
            f"brackets): {listing(sizes)}."
        )
    unrecorded = flow[(flow["step"] == 1) & (flow["remaining"] == 0)]
    if len(unrecorded):
        limits.append(f"No stay has a record of {treatment} at {listing(unrecorded['site'])}.")
    modelled = counts[counts["modelled"] & (counts["case_patients"] >= context.min_count)]
    table_one = Exhibit(
        name="table_one",
        title="The cohorts by site and outcome",
        caption=(
            "Counts are stays (percent); other rows give the median (quartiles) among stays with a "
            "value, and the file adds the 5th and 95th percentiles. First-day values may follow an "
            "early onset, and enter no model. APACHE II needs vital signs and a GCS. A blank hides "
            "a small group, or a group that would reveal one."
        ),
        table=description,
        counts={"patients": ["stays", "percent", *QUANTILES]},
        view=_table_one_view,
    )
    return Section(
        context,
        "Cohorts",
        exhibits=[
            flow_exhibit(flow),
            cohorts_exhibit(counts, treatment),
            *[table_one] * (len(description) > 0),
        ],
        limits=limits,
        metrics={
            "onset/stays": len(cohort),
            "onset/modelled_sites": int(counts["modelled"].sum()),
            "onset/cases": int(modelled["cases"].sum()),
        },
    )


def cohorts_exhibit(counts: pd.DataFrame, treatment: str) -> Exhibit:
    names = {
        "site": "Site",
        "stays": "Stays",
        "patients": "Patients",
        "cases": "Cases",
        "died_untreated": "Died without onset",
        "modelled": "Modelled",
    }
    modelled = plural(int(counts["modelled"].sum()), "site")
    return Exhibit(
        name="cohorts",
        title="Stays and cases",
        caption=(
            f"A case is a stay with a first {treatment} during follow-up, which ends at "
            "discharge, at the end of records or at a comfort-care order. Enough cases for a "
            f"model: {modelled}."
        ),
        table=counts,
        counts={
            "patients": ["stays"],
            "case_patients": ["cases"],
            "died_untreated_patients": ["died_untreated"],
        },
        view=lambda table: table[list(names)].rename(columns=names),
    )


def _table_one_view(table: pd.DataFrame) -> pd.DataFrame:
    label = table["variable"] + (": " + table["level"].astype("string")).fillna("")
    cells = table.assign(
        Site=table["site"], Variable=label, text=[_cell(row) for _, row in table.iterrows()]
    )
    order = pd.MultiIndex.from_frame(cells[["Site", "Variable"]].drop_duplicates())
    wide = cells.pivot(index=["Site", "Variable"], columns="outcome", values="text")
    return wide.reindex(index=order, columns=list(OUTCOMES)).reset_index()


def _cell(row: pd.Series) -> str:
    if pd.notna(row["median"]):
        median, low, high = (f"{round(row[name], 1):g}" for name in ("median", "q25", "q75"))
        return f"{median} ({low} to {high})"
    if pd.isna(row["stays"]):
        return ""
    return f"{row['stays']:,}" + (f" ({row['percent']:.1f}%)" if pd.notna(row["percent"]) else "")
