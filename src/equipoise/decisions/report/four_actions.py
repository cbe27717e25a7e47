"""The paper's four-action setting: neither treatment, either one, or both."""

import pandas as pd

from equipoise.decisions.settings import Representation
from equipoise.disclosure.summary import Shared
from equipoise.report.formats import intervals, percent, records
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section
from equipoise.representation.labels import IN_SENTENCE


def four_action_section(shared: Shared, shown: Representation, context: ReportContext) -> Section:
    quality = shared["four_action_quality"]
    exhibits = [
        Exhibit("four_action_quality", quality, view=_scores),
        Exhibit("four_action_support", shared["four_action_support"], view=_by_status),
    ]
    metrics = {
        f"decisions/four_actions/auroc/{row['code']}": row["auroc"]
        for row in records(quality[quality["status"] == "all"])
    }
    values = {**shared.facts, "representation": IN_SENTENCE[shown]}
    return write_section(__name__, context, exhibits, values, metrics=metrics)


def _scores(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Current status": table["status"].str.capitalize(),
            "Action": table["action"].str.capitalize(),
            "Hours": table["marked_hours"],
            "Share of hours": table["prevalence"],
            "AUROC (95% CI)": intervals(table, "auroc"),
            "AUPRC": table["auprc"],
            "Recall": table["recall"],
        }
    )


def _by_status(table: pd.DataFrame) -> pd.DataFrame:
    texts = table.assign(
        text=intervals(table, "share", percent), supported=table["supported"].str.capitalize()
    )
    wide = texts.pivot_table("text", "supported", "status", aggfunc="first", sort=False)
    wide.columns = [f"{status.capitalize()} hours" for status in wide.columns]
    return wide.rename_axis("Supported action").reset_index()
