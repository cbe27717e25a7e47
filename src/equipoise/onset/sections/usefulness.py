"""Whether the risks are right, for whom, and what the alerts would be worth on a ward."""

from functools import partial

import pandas as pd

from equipoise.onset.evaluation import Evaluation
from equipoise.onset.figures.usefulness import draw_calibration, draw_net_benefit, draw_subgroups
from equipoise.onset.groups import hide_complements
from equipoise.onset.hourly import WardView
from equipoise.onset.labels import intervals, numbers, pair_columns
from equipoise.onset.measures import ppv_name
from equipoise.onset.models import BASELINE
from equipoise.onset.sections.exhibits import few_cases_note, results_exhibit, shown
from equipoise.onset.settings import EvaluationSettings
from equipoise.report.formats import listing
from equipoise.report.section import ReportContext, Section

_CURVE_CAPTION = (
    "The combined model; the file has the others. Points above the dashed line mean that risk is "
    "underestimated, and a line flatter than it that the model is too sure. Bars are 95% "
    "intervals. Neighbouring groups of risk are joined until each has enough cases to show."
)


def calibration_section(
    evaluation: Evaluation, settings: EvaluationSettings, context: ReportContext
) -> Section:
    main, hours = evaluation.main(evaluation.performance), evaluation.headline
    colors = context.site_colors(main["test_site"])
    note = few_cases_note(main, settings.cases_per_variable)
    exhibits = [
        results_exhibit(
            "calibration",
            f"Calibration among cases and controls, {hours} h before onset",
            f"{_CURVE_CAPTION} These risks hold for the sample, not for a ward.{note}",
            evaluation.curves,
            partial(draw_calibration, colors=colors),
        ),
        results_exhibit(
            "calibration_measures",
            "Calibration and PPV in numbers",
            "The combined model; the file has the others. The ideal intercept is 0 and the ideal "
            "slope 1; a slope under 1 means risks that are too extreme. A small Hosmer-Lemeshow "
            "p speaks against good calibration, but that test treats a patient’s rows as "
            "independent. PPV is at the given sensitivity, in the sample.",
            main[main["model"] != BASELINE],
            view=partial(_calibration_view, sensitivities=settings.sensitivities),
        ),
    ]
    if len(evaluation.subgroups):
        exhibits.append(
            results_exhibit(
                "subgroups",
                "Performance by sex, age and ethnicity",
                "The combined model’s AUROC with 95% intervals. Groups whose intervals overlap "
                "widely have not been shown to differ, nor to be alike. Groups with too few "
                "cases are not shown. The file adds the other models and the ratio of observed "
                f"to expected cases.{note}",
                protect_subgroups(evaluation.subgroups, context.min_count),
                partial(draw_subgroups, colors=colors),
            )
        )
    return Section(context, "Calibration and subgroups", exhibits)


def protect_subgroups(table: pd.DataFrame, min_count: int) -> pd.DataFrame:
    within = ["train_site", "test_site", "model", "variable"]
    table = table.reindex(columns=list(dict.fromkeys([*table, "auroc", "auroc_low", "auroc_high"])))
    results = list(table.columns[table.columns.get_loc("control_patients") + 1 :])
    for count in ("case_patients", "control_patients"):
        table = hide_complements(table, within, count, results, min_count)
    return table


def ward_section(
    ward: WardView, evaluation: Evaluation, settings: EvaluationSettings, context: ReportContext
) -> Section:
    title, hours = "What a ward would see", evaluation.headline
    if ward.performance.empty:
        return Section(
            context, title, limits=["Too few onsets follow a whole hour at risk to count alerts."]
        )
    colors = context.site_colors(evaluation.performance["test_site"])
    note = few_cases_note(evaluation.main(evaluation.performance), settings.cases_per_variable)
    shared = " Removing shared patients moves the always-alert line; the file has each pair’s."
    shared *= bool(evaluation.pairs["shared_patients"].any())
    exhibits = [
        results_exhibit(
            "hourly_alerts",
            f"Alerts for onset within {hours} h, over all hours at risk",
            "The combined model, scored every hour; the file has the others. The threshold is "
            "set at the test site to flag the given share of the hours before an onset. PPV is "
            "the share of flagged hours that an onset follows in time. An alert is the first of "
            "a run of flagged hours.",
            ward.alerts,
            view=_alerts_view,
        ),
        results_exhibit(
            "hourly_performance",
            "Discrimination and calibration over all hours at risk",
            "Each model keeps the hourly calibration of its training site. Observed to expected "
            "is 1 if the overall risk is right, and above 1 if it is underestimated. The last "
            "column is the AUROC of the time since admission alone.",
            ward.performance,
            view=_hourly_view,
        ),
        results_exhibit(
            "hourly_calibration",
            "Calibration over all hours at risk",
            f"{_CURVE_CAPTION}{note}",
            ward.calibration,
            partial(draw_calibration, colors=colors),
        ),
        results_exhibit(
            "hourly_benefit",
            "Net benefit",
            "Rightly flagged hours less wrongly flagged ones, weighted by the threshold’s odds: "
            "alerting at 1% accepts 99 wrong hours for a right one. The combined model is worth "
            "using where its line is above both always and never alerting. Gaps hide small "
            f"counts.{shared}{note}",
            ward.benefit,
            partial(draw_net_benefit, colors=colors),
        ),
    ]
    level = min(settings.sensitivities, key=lambda level: abs(level - 0.8))
    alerts = ward.alerts[
        (ward.alerts["model"] == "combined") & (ward.alerts["target_sensitivity"] == level)
    ]
    means = (
        alerts[alerts["case_patients"] >= context.min_count]
        .groupby("validity")[["ppv", "alerts_per_100_days"]]
        .mean()
    )
    metrics = {
        f"onset/hourly_{name}_{kind}": value for (kind, name), value in means.stack().items()
    }
    limits = _clock_limit(shown(ward.performance, context.min_count))
    return Section(context, title, exhibits, limits=limits, metrics=metrics)


def _clock_limit(performance: pd.DataFrame) -> list[str]:
    own = performance[performance["validity"] == "internal"].set_index("test_site")
    combined, clock = (own[own["model"] == name] for name in ("combined", BASELINE))
    sites = combined.index[combined["auroc_low"] <= clock["auroc"].reindex(combined.index)]
    if sites.empty:
        return []
    return [
        "Over all hours at risk, the site’s own combined model was not shown to beat the time "
        f"since admission alone at {listing(sites)}."
    ]


def _calibration_view(table: pd.DataFrame, sensitivities: list[float]) -> pd.DataFrame:
    table = table[table["model"] == "combined"]
    p = table["hosmer_lemeshow_p"].astype(float)
    return pd.DataFrame(
        pair_columns(table)
        | {
            "Brier": numbers(table["brier"], ".3f"),
            "Intercept": intervals(table, "calibration_intercept"),
            "Slope": intervals(table, "calibration_slope"),
            "Hosmer-Lemeshow p": numbers(p, ".3f").mask(p < 0.001, "<0.001"),
        }
        | {f"PPV at {level:.0%}": numbers(table[ppv_name(level)], ".0%") for level in sensitivities}
    )


def _alerts_view(table: pd.DataFrame) -> pd.DataFrame:
    table = table[table["model"] == "combined"]
    return (
        pd.DataFrame(
            pair_columns(table)
            | {
                "Sensitivity": numbers(table["sensitivity"], ".0%"),
                "PPV": intervals(table, "ppv", ".1%"),
                "Alerts per 100 patient-days": table["alerts_per_100_days"],
                "Hours flagged": numbers(table["flagged_hours_per_100_days"] / 2400, ".0%"),
            }
        )
        .dropna()
        .drop_duplicates()
    )


def _hourly_view(table: pd.DataFrame) -> pd.DataFrame:
    combined, clock = (
        table[table["model"] == name].reset_index() for name in ("combined", BASELINE)
    )
    return pd.DataFrame(
        pair_columns(combined)
        | {
            "Hours": combined["hours"],
            "Before an onset": numbers(combined["case_share"], ".2%"),
            "AUROC, combined": intervals(combined, "auroc"),
            "AUPRC": intervals(combined, "auprc", ".3f"),
            "Observed to expected": numbers(combined["observed_to_expected"], ".2f"),
            "AUROC, time only": intervals(clock, "auroc"),
        }
    )
