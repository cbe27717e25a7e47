"""What the alerts would be worth on a ward."""

from functools import partial

import pandas as pd

from equipoise.disclosure.summary import Shared
from equipoise.onset.evaluation import INTERNAL
from equipoise.onset.models import BASELINE
from equipoise.onset.report.figures.usefulness import draw_calibration, draw_net_benefit
from equipoise.onset.report.results import Results, pair_columns
from equipoise.onset.settings import EvaluationSettings
from equipoise.report.formats import intervals, numbers
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section


def ward_section(
    ward: Shared, shared: Shared, evaluation: EvaluationSettings, context: ReportContext
) -> Section:
    results, alerts = Results(shared, context), ward["hourly_alerts"]
    values = {"results": results, "evaluation": evaluation, "pairs": shared["pairs"]}
    if alerts.empty:
        return write_section(__name__, context, [], values)
    curves = {"hourly_calibration": draw_calibration, "hourly_benefit": draw_net_benefit}
    exhibits = [
        Exhibit("hourly_alerts", alerts, view=_alerts_view),
        Exhibit("hourly_performance", ward["hourly_performance"], view=_hourly_view),
        *(Exhibit(x, ward[x], partial(draw, colors=results.colors)) for x, draw in curves.items()),
    ]
    level = min(evaluation.sensitivities, key=lambda level: abs(level - 0.8))
    quoted = alerts[(alerts["model"] == "combined") & (alerts["target_sensitivity"] == level)]
    means = results.once(quoted).groupby("validity")[["ppv", "alerts_per_100_days"]].mean()
    metrics = {f"onset/hourly_{name}_{kind}": x for (kind, name), x in means.stack().items()}
    values["no_better"] = _no_better_than_the_clock(ward["hourly_performance"])
    return write_section(__name__, context, exhibits, values, metrics=metrics)


def _no_better_than_the_clock(performance: pd.DataFrame) -> list[str]:
    own = performance[performance["validity"] == INTERNAL].set_index("test_site")
    combined, clock = (own[own["model"] == name] for name in ("combined", BASELINE))
    return list(combined.index[combined["auroc_low"] <= clock["auroc"].reindex(combined.index)])


def _alerts_view(table: pd.DataFrame) -> pd.DataFrame:
    table = table[table["model"] == "combined"].dropna(subset="ppv")
    columns = {
        "Sensitivity": numbers(table["sensitivity"], ".0%"),
        "PPV": intervals(table, "ppv", ".1%"),
        "Alerts per 100 patient-days": table["alerts_per_100_days"],
        "Hours flagged": numbers(table["flagged_hours_per_100_days"] / 2400, ".0%"),
    }
    return pd.DataFrame(pair_columns(table) | columns).drop_duplicates()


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
