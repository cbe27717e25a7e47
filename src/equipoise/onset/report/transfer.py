"""How well each site's models discriminate at every site."""

from functools import partial

import numpy as np
import pandas as pd

from equipoise.disclosure.summary import Shared
from equipoise.features.crossings import event_label
from equipoise.onset.evaluation import EXTERNAL, INTERNAL
from equipoise.onset.models import BASELINE, MODELS, POOLED
from equipoise.onset.report.figures.transfer import draw_by_horizon, draw_differences, draw_matrix
from equipoise.onset.report.results import MODEL_LABELS, Results, pair_columns
from equipoise.onset.settings import EvaluationSettings
from equipoise.report.formats import intervals, numbers
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section


def transfer_section(
    shared: Shared, treatment: str, evaluation: EvaluationSettings, context: ReportContext
) -> Section:
    results = Results(shared, context)
    configured, differences = map(results.configured, (results.performance, shared["differences"]))
    performance = configured[configured["model"] != BASELINE].sort_values(
        ["train_site", "test_site", "horizon"], kind="stable"
    )
    judged = _verdicts(results.headline(differences))
    exhibits = [
        Exhibit("transfer_matrix", results.headline(performance), draw_matrix, _optimism_view),
        Exhibit("performance", performance, partial(draw_by_horizon, results=results)),
        Exhibit("differences", differences, partial(draw_differences, results=results)),
        Exhibit("verdicts", judged, view=_verdict_view),
    ]
    means, pairs = _mean_aurocs(results.once(results.main), "model"), shared["pairs"]
    values = {
        "results": results,
        "treatment": event_label(treatment),
        "evaluation": evaluation,
        "quoted": results.performance.query(f"horizon == {results.hours}").dropna(subset="auroc"),
        "transfers": list(
            results.once(judged).query("validity == 'external'")["indicators"].dropna()
        ),
        "means": means.reindex(list(MODELS)).dropna(),
        "untested": pairs[~pairs["evaluated"] & (pairs["train_site"] != POOLED)],
    }
    metrics = {f"onset/auroc_{kind}_{model}": x for (model, kind), x in means.stack().items()}
    curves = {
        f"onset/auroc_by_horizon_{kind}_{model}": curve.dropna().to_dict()
        for model, rows in results.once(performance).groupby("model")
        for kind, curve in _mean_aurocs(rows, "horizon").items()
        if curve.notna().any()
    }
    return write_section(__name__, context, exhibits, values, metrics=metrics, curves=curves)


def _verdicts(differences: pd.DataFrame) -> pd.DataFrame:
    """What indicators add to the physiologic model's AUROC, for each pair of sites."""
    rows = differences.query("model == 'combined' and reference == 'physiologic'")
    verdict = np.select(
        [rows["auroc_low"] > 0, rows["auroc_high"] < 0], ["help", "hurt"], "unclear"
    )
    return rows.assign(indicators=pd.Series(verdict, rows.index).where(rows["auroc"].notna()))


def _mean_aurocs(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    means = rows.groupby([by, "validity"])["auroc"].mean().unstack()
    return means.reindex(columns=[INTERNAL, EXTERNAL])


def _optimism_view(table: pd.DataFrame) -> pd.DataFrame:
    own = table[table["validity"] == INTERNAL]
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
