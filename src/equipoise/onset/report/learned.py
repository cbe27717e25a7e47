"""What the models learned, and where sites disagree."""

from functools import partial

import pandas as pd

from equipoise.disclosure.summary import Shared
from equipoise.onset.report.figures.learned import FOREST_TERMS, draw_forest, draw_risk_curves
from equipoise.onset.report.results import MODEL_LABELS, Results
from equipoise.onset.settings import EvaluationSettings, InterpretationSettings
from equipoise.report.formats import numbers, p_value
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section


def learned_section(
    learned: Shared,
    shared: Shared,
    evaluation: EvaluationSettings,
    settings: InterpretationSettings,
    context: ReportContext,
) -> Section:
    results, changes = Results(shared, context), learned["sign_changes"]
    colors, terms = results.colors, set(zip(changes["model"], changes["term"], strict=True))
    exhibits = [
        Exhibit(
            "coefficients",
            learned["coefficients"],
            partial(draw_forest, colors=colors, changes=terms),
        ),
        Exhibit("sign_changes", changes, view=_changes_view),
        Exhibit("risk_curves", learned["risk_curves"], partial(draw_risk_curves, colors=colors)),
    ]
    values = {"results": results, "evaluation": evaluation, "alpha": settings.alpha}
    indicators = changes["is_indicator"].sum()
    metrics = {
        "onset/sign_changes_values": len(changes) - indicators,
        "onset/sign_changes_indicators": indicators,
    }
    return write_section(
        __name__, context, exhibits, values | {"most": FOREST_TERMS}, metrics=metrics
    )


def _changes_view(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": table["model"].map(MODEL_LABELS),
            "Term": table["label"],
            "Raises risk at": table["positive_at"],
            "Lowers risk at": table["negative_at"],
            "p": numbers(table["p_difference"], p_value),
        }
    )
