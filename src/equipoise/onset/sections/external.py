"""What a validating hospital sends back."""

import pandas as pd

from equipoise.onset.labels import interval
from equipoise.onset.portable import PortableModel
from equipoise.onset.sections.cohort import cohorts_exhibit
from equipoise.onset.sections.exhibits import results_exhibit, shown
from equipoise.onset.sections.habits import lacking_limit, rates_exhibit, units_exhibit, units_limit
from equipoise.onset.sections.usefulness import protect_subgroups
from equipoise.report.legacy import flow_exhibit
from equipoise.report.section import ReportContext, Section

_TITLES = {
    "performance": "Performance among cases and controls",
    "calibration": "Calibration among cases and controls",
    "subgroups": "Performance by sex, age and ethnicity",
    "hourly_performance": "Performance over all hours at risk",
    "hourly_alerts": "Alerts over all hours at risk",
    "hourly_calibration": "Calibration over all hours at risk",
    "hourly_benefit": "Net benefit",
}


def external_section(
    model: PortableModel,
    tables: dict[str, pd.DataFrame],
    suspects: pd.DataFrame,
    context: ReportContext,
) -> Section:
    if "subgroups" in tables:
        tables = tables | {"subgroups": protect_subgroups(tables["subgroups"], context.min_count)}
    caption = f"The {model.model} model from {model.trained_at}, unchanged."
    rates, cohorts = tables["measurement_rates"], tables["cohorts"]
    limits = [
        f"Site {site} has too few cases for a validation."
        for site in cohorts["site"]
        if site not in set(shown(tables["performance"], context.min_count)["test_site"])
    ]
    if model.trained_at in set(cohorts["site"]):
        limits.append(
            f"If {model.trained_at} is where the model was trained, its result is in-sample, not "
            "external."
        )
    if model.simulated:
        limits.append("The model was trained on simulated data.")
    if not model.terms:
        limits.append("The model has no variables, so it scores 0.5.")
    return Section(
        context,
        "External validation",
        exhibits=[
            flow_exhibit(tables["flow"]),
            cohorts_exhibit(cohorts, model.study.treatment),
            *(
                results_exhibit(name, title, caption, tables[name])
                for name, title in _TITLES.items()
                if name in tables
            ),
            rates_exhibit(rates),
            units_exhibit(suspects),
        ],
        methods=[
            f"{caption} It was written by {model.written_by}, has {len(model.terms)} variables, "
            "and was applied under its own rules: "
            f"{', '.join(f'{k} {v}' for k, v in model.study)}."
        ],
        findings=[
            f"{row['test_site']}: AUROC {interval(row, 'auroc', ci='95% CI ')} for "
            f"{model.study.treatment} {model.study.horizon} h ahead, with "
            f"{row['case_patients']:,} case patients and {model.study.controls} controls."
            for _, row in shown(tables["performance"], context.min_count).iterrows()
        ],
        limits=[*limits, *lacking_limit(rates), *units_limit(suspects)],
    )
