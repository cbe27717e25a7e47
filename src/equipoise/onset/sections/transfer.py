"""How well each site's models discriminate at every site."""

from functools import partial

import pandas as pd

from equipoise.onset.evaluation import Evaluation
from equipoise.onset.figures.transfer import draw_by_horizon, draw_differences, draw_matrix
from equipoise.onset.labels import MODEL_LABELS, MODELS_EXPLAINED, intervals, numbers, pair_columns
from equipoise.onset.models import BASELINE, MODELS
from equipoise.onset.sections import findings
from equipoise.onset.sections.exhibits import few_cases_note, results_exhibit, shown
from equipoise.onset.settings import EvaluationSettings
from equipoise.report.section import ReportContext, Section


def transfer_section(
    evaluation: Evaluation, treatment: str, settings: EvaluationSettings, context: ReportContext
) -> Section:
    everything, hours = evaluation.performance, evaluation.headline
    configured = everything[everything["controls"] == evaluation.controls]
    performance = configured[configured["model"] != BASELINE].sort_values(
        ["train_site", "test_site", "horizon"], kind="stable"
    )
    differences = evaluation.differences[evaluation.differences["controls"] == evaluation.controls]
    judged = findings.verdicts(evaluation.main(differences))
    colors = context.site_colors(everything["test_site"])
    note = few_cases_note(evaluation.main(everything), settings.cases_per_variable)
    exhibits = [
        results_exhibit(
            "transfer_matrix",
            f"AUROC {hours} h before onset, from each site to each site",
            "Each row is a training site and each column a test site, with 95% intervals; the "
            f"diagonal is out of fold. 0.5 is chance. {MODELS_EXPLAINED}"
            f"{_marks_note(evaluation.main(performance))}{note}",
            evaluation.main(performance),
            draw_matrix,
            _optimism_view,
        ),
        results_exhibit(
            "performance",
            "Discrimination by horizon",
            "Colour is the training site and line style the model; a site’s own models are bold "
            "and out of fold. The gap between the bold lines and the others is what importing a "
            f"model costs. AUPRC depends on the share of cases in the sample.{note}",
            performance,
            partial(draw_by_horizon, colors=colors),
        ),
        results_exhibit(
            "differences",
            "Differences from the combined model",
            "Above 0, a model that predicts without indicators beats the combined model from the "
            f"same training site. The file has the paired 95% intervals.{note}",
            differences,
            partial(draw_differences, colors=colors),
        ),
        results_exhibit(
            "verdicts",
            f"Do indicators help, {hours} h before onset?",
            "The combined model’s AUROC less the physiologic model’s, on the same rows. They "
            "help or hurt only if the paired 95% interval excludes 0. Between sites the interval "
            "is for these fitted models, and no correction is made for the number of pairs.",
            judged.assign(
                indicators=judged["indicators"].where(
                    judged.index.isin(shown(judged, context.min_count).index)
                )
            ),
            view=_verdict_view,
        ),
    ]

    quoted = shown(everything, context.min_count)
    main = evaluation.main(quoted)
    by_horizon = quoted[quoted["controls"] == evaluation.controls]
    return Section(
        context,
        "Performance within and between sites",
        exhibits,
        findings=[
            *findings.transfer_finding(main, treatment, hours),
            *findings.indicator_finding(main, shown(judged, context.min_count)),
            *findings.clock_finding(quoted[quoted["horizon"] == hours]),
        ],
        limits=findings.transfer_limits(main, evaluation.pairs, settings.cases_per_variable),
        metrics={
            f"onset/auroc_{kind}_{model}": value
            for (model, kind), value in findings.mean_aurocs(main).stack().items()
        },
        curves={
            f"onset/auroc_by_horizon_{kind}_{model}": curve.dropna().to_dict()
            for model in MODELS
            for kind, curve in findings.mean_aurocs(
                by_horizon[by_horizon["model"] == model], "horizon"
            ).items()
            if curve.notna().any()
        },
    )


def _marks_note(main: pd.DataFrame) -> str:
    notes = {
        " * Few cases per variable.": main["few_cases"],
        " ° The model selected no variable.": main["empty"],
        " † The sites share patients: not external.": main["validity"] == "overlapping",
    }
    return "".join(note for note, rows in notes.items() if rows.any())


def _optimism_view(table: pd.DataFrame) -> pd.DataFrame:
    own = table[table["validity"] == "internal"]
    return pd.DataFrame(
        {
            "Site": own["train_site"],
            "Model": own["model"].map(MODEL_LABELS),
            "Case patients": own["train_case_patients"],
            "Variables": own["variables"],
            "AUROC, out of fold": intervals(own, "auroc"),
            "AUROC, in sample": numbers(own["auroc_in_sample"], ".2f"),
            "AUPRC, out of fold": intervals(own, "auprc"),
            "Separated (Firth)": own["separated"],
        }
    )


def _verdict_view(table: pd.DataFrame) -> pd.DataFrame:
    gains = {
        f"Gain in {area.upper()}": intervals(table, area, "+.3f") for area in ("auroc", "auprc")
    }
    return pd.DataFrame(pair_columns(table) | gains | {"Indicators": table["indicators"]})
