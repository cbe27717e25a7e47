"""Who was studied, and what they were given."""

import pandas as pd

from equipoise.disclosure.summary import Shared
from equipoise.regimens.settings import CohortSettings
from equipoise.report.flow_diagram import flow_exhibit
from equipoise.report.formats import headed, numbers, percent
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section


def cohort_section(
    shared: Shared, prefixes: list[str], settings: CohortSettings, context: ReportContext
) -> Section:
    exhibits = [flow_exhibit(shared["flow"], "admissions")]
    # Sorted only now, so that a row's place says nothing of its blank.
    treatments = shared["treatments"].sort_values("patients", ascending=False, kind="stable")
    if len(treatments):
        exhibits.append(Exhibit("treatments", treatments, view=_treatments_view))
    values = {"prefixes": prefixes, "settings": settings, **shared.facts}
    values["merged"] = shared["flow"]["reason"].str.startswith("Adjuvant").any()
    metrics = shared["totals"].astype(float).iloc[0].add_prefix("regimens/").to_dict()
    return write_section(__name__, context, exhibits, values, metrics=metrics)


def _treatments_view(table: pd.DataFrame) -> pd.DataFrame:
    headings = {"treatment": "Treatment", "patients": "Patients", "admissions": "Admissions"}
    headings["share"] = "Share"
    if table["median_dose"].notna().any():
        headings |= {"median_dose": "Median dose", "unit": "Unit", "dosed_share": "Dose known"}
    shares = {name: numbers(table[name], percent) for name in ("share", "dosed_share")}
    return headed(table.assign(**shares), headings)
