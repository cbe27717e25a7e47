"""Who was studied, and what they were given."""

import pandas as pd

from equipoise.regimens.cohort import Cohort
from equipoise.regimens.sections.wording import headed, percent
from equipoise.regimens.settings import CohortSettings
from equipoise.report.formats import listing
from equipoise.report.legacy import Exhibit, flow_exhibit
from equipoise.report.section import ReportContext, Section

_WHEN = {
    "so_far": "in that or an earlier admission",
    "this_admission": "in that admission",
    "ever": "in any of the patient's admissions",
}


def cohort_section(
    cohort: Cohort, prefixes: list[str], settings: CohortSettings, context: ReportContext
) -> Section:
    exhibits = [flow_exhibit(cohort.flow, unit="admissions")]
    if len(cohort.doses):
        exhibits.append(_treatments(cohort))
    patients = cohort.admissions["person"].nunique()
    return Section(
        context,
        "Cohort",
        exhibits,
        methods=[_methods(cohort, prefixes, settings)],
        departures=_departures(cohort, prefixes, settings),
        metrics={"regimens/admissions": len(cohort.admissions), "regimens/patients": patients},
    )


def _treatments(cohort: Cohort) -> Exhibit:
    doses = cohort.doses.merge(cohort.admissions[["admission", "person"]])
    table = doses.groupby("treatment", as_index=False).agg(
        admissions=("admission", "size"), patients=("person", "nunique"), unit=("unit", "first")
    )
    dosed = doses.dropna(subset="dose").groupby("treatment")
    table = table.assign(
        share=table["admissions"] / len(cohort.admissions),
        dosed_patients=table["treatment"].map(dosed["person"].nunique()).fillna(0).astype(int),
        dosed_share=table["treatment"].map(dosed.size()).fillna(0) / table["admissions"],
        median_dose=table["treatment"].map(dosed["dose"].median()),
    )
    unseen = f" Listed but not found: {listing(cohort.unseen, 50)}." if cohort.unseen else ""
    return Exhibit(
        "treatments",
        "Treatments given",
        "Each listed treatment that the cohort received. A dose counts only in the treatment's "
        "commonest unit; in another unit, or without a dose, the treatment counts as given in its "
        f"median dose. Blank counts are of too few patients to show.{unseen}",
        table.sort_values(["patients", "treatment"], ascending=[False, True]),
        counts={
            "patients": ["admissions", "share", "dosed_share"],
            "dosed_patients": ["dosed_share", "median_dose"],
        },
        view=_treatments_view,
    )


def _treatments_view(table: pd.DataFrame) -> pd.DataFrame:
    headings = {"treatment": "Treatment", "patients": "Patients", "admissions": "Admissions"}
    headings["share"] = "Share"
    if table["median_dose"].notna().any():
        headings |= {"median_dose": "Median dose", "unit": "Unit", "dosed_share": "Dose known"}
    shares = {name: table[name].map(percent) for name in ("share", "dosed_share")}
    return headed(table.assign(**shares), headings)


def _was_merged(cohort: Cohort) -> bool:
    return bool(cohort.flow["reason"].str.startswith("Adjuvant").any())


def _methods(cohort: Cohort, prefixes: list[str], settings: CohortSettings) -> str:
    needs = []
    if prefixes:
        needs.append(f"a diagnosis beginning {' or '.join(prefixes)} {_WHEN[settings.diagnosed]}")
    if not settings.keep_untreated:
        needs.append("a listed treatment")
    if settings.require_labs:
        needs.append("a laboratory result that was available before the first listed treatment")
    text = f"The unit was the hospital admission{' with ' if needs else ''}{listing(needs)}. "
    text += (
        "Each was described by its mean dose of each drug, from administrations where it had them "
        "and otherwise from orders, and by its count of each procedure."
    )
    if settings.window_hours:
        text += f" Only treatments begun within {settings.window_hours:g} h of the first counted."
    if cohort.nonspecific and not settings.keep_untreated:
        text += f" Admissions with only {listing(sorted(cohort.nonspecific), 9)} were left out."
    if _was_merged(cohort):
        limit = f" within {settings.adjuvant_days:g} days" if settings.adjuvant_days else ""
        text += (
            f" Admissions with nothing but adjuvants ({listing(settings.adjuvants, 9)}) were "
            f"merged into the patient's preceding admission with a combination{limit}."
        )
    return text


def _departures(cohort: Cohort, prefixes: list[str], settings: CohortSettings) -> list[str]:
    departures = {
        "Admissions from before the diagnosis are left out; the paper takes every admission of "
        "a patient who was ever diagnosed.": prefixes and settings.diagnosed != "ever",
        "A drug that is also given for other reasons is not a regimen by itself; in the paper, "
        "prednisone alone made up the largest cluster.": cohort.nonspecific,
        "An adjuvant joins an earlier admission only within a time limit.": _was_merged(cohort)
        and settings.adjuvant_days,
        "Admissions need no laboratory result from before treatment.": not settings.require_labs,
        "Admissions without a listed treatment are kept.": settings.keep_untreated,
        "Only the treatments that an admission began with count.": settings.window_hours,
    }
    return [text for text, applies in departures.items() if applies]
