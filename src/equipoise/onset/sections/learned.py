"""What the models learned, and where sites disagree."""

from functools import partial

import pandas as pd

from equipoise.onset.evaluation import Evaluation
from equipoise.onset.figures.learned import FOREST_TERMS, draw_forest, draw_risk_curves
from equipoise.onset.labels import MODEL_LABELS
from equipoise.onset.sections.exhibits import few_cases_note
from equipoise.onset.settings import EvaluationSettings, InterpretationSettings
from equipoise.report.formats import listing
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section


def learned_section(
    coefficients: pd.DataFrame,
    sign_changes: pd.DataFrame,
    curves: pd.DataFrame,
    evaluation: Evaluation,
    evaluation_settings: EvaluationSettings,
    settings: InterpretationSettings,
    context: ReportContext,
) -> Section:
    main = evaluation.main(evaluation.performance)
    colors = context.site_colors(evaluation.performance["test_site"])
    note = few_cases_note(main, evaluation_settings.cases_per_variable)
    too_few = main.loc[main["train_case_patients"] < context.min_count, "train_site"]
    sign_changes = sign_changes[
        ~sign_changes[["positive_at", "negative_at"]].isin(set(too_few)).any(axis=1)
    ]
    curves = curves[~curves["site"].isin(too_few)]
    separated = coefficients.loc[coefficients["separated"].astype(bool), "site"]
    firth = (
        f" Some fits at {listing(separated)} were separated, and use Firth’s correction."
        * bool(len(separated))
    )
    changes = set(zip(sign_changes["model"], sign_changes["term"], strict=True))
    exhibits = [
        Exhibit(
            name="coefficients",
            title=f"Coefficients, {evaluation.headline} h before onset",
            caption=(
                f"Up to {FOREST_TERMS} terms of each kind: those whose sign differs between "
                "sites, then the strongest. A site without a point did not select the term, and "
                "an arrow stands for an estimate beyond the axis. The "
                "95% intervals allow for class weights and repeated patients, but not for the "
                "selection, so they are too narrow to prove an effect. The file has every term "
                f"in its own units.{firth}{note}"
                if len(coefficients)
                else "No model selected any variable."
            ),
            table=coefficients,
            counts={"case_patients": ["coefficient", "standard_error", "low", "high", "p"]},
            draw=partial(draw_forest, colors=colors, changes=changes),
        ),
        Exhibit(
            name="sign_changes",
            title="Significant sign changes between sites",
            caption=(
                f"Terms with opposite signs at two sites and a Wald p under {settings.alpha:g} at "
                "both, without correction for multiple tests."
                + (
                    " There are none."
                    if sign_changes.empty
                    else " The last column tests the difference."
                )
            ),
            table=sign_changes,
            counts={},
            view=_changes_view,
        ),
        Exhibit(
            name="risk_curves",
            title="Fitted risk curves",
            caption=(
                "How the log-odds change as one value moves from its mean at the site, with the "
                "other terms held still, over the middle 95% of the measured values. A model "
                "that did not select the value has no line. These are associations: related "
                f"values, such as the three blood pressures, share one effect between them.{note}"
            ),
            table=curves,
            counts={"patients": ["value", "log_odds"]},
            draw=partial(draw_risk_curves, colors=colors),
        ),
    ]
    by_kind = sign_changes["is_indicator"].astype(bool)
    metrics = {
        "onset/sign_changes_values": (~by_kind).sum(),
        "onset/sign_changes_indicators": by_kind.sum(),
    }
    return Section(context, "What the models learned", exhibits, metrics=metrics)


def _changes_view(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": table["model"].map(MODEL_LABELS),
            "Term": table["label"],
            "Raises risk at": table["positive_at"],
            "Lowers risk at": table["negative_at"],
            "p": table["p_difference"].map(lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"),
        }
    )
