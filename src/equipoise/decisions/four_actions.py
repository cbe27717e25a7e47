"""The paper's four-action setting: neither treatment, either one, or both."""

import numpy as np
import pandas as pd

from equipoise.decisions.regions import identify
from equipoise.decisions.settings import Representation
from equipoise.errors import TooFewDataError
from equipoise.features.episodes import TreatmentRecords
from equipoise.features.treatment_history import TreatmentHistory
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section
from equipoise.representation.estimates import percent_column, ranking_of, score_column, share_of
from equipoise.representation.kernel import KernelSpace, learn_kernel
from equipoise.representation.labels import REPRESENTATIONS, metric_name, treatment_label
from equipoise.representation.settings import KernelSettings
from equipoise.representation.vectors import Vectors

_SHARE = ["marked_hours", "share", "low", "high"]


def label_four_actions(
    hours: pd.DataFrame, treatment: TreatmentRecords, second: TreatmentRecords, window: int
) -> pd.DataFrame:
    """The studied hours, with 2 added to `action` if the second treatment runs in the window."""
    hours = hours[hours["stay"].isin(second.recorded_stays)].reset_index(drop=True)
    if hours.empty or second.records.equals(treatment.records):
        raise TooFewDataError(
            "The four-action setting has 0 hours in a hospital that records a second treatment "
            "(representation.second_treatment)."
        )
    stays, closes = hours["stay"].to_numpy(), hours["hour"].to_numpy(float) + window
    given = TreatmentHistory(second.records, 0).hours_given(stays, closes, window) > 0
    return hours.assign(action=hours["action"] + np.int8(2) * given)


def learn_four_action_kernel(
    raw: Vectors,
    lstm: Vectors,
    hours: pd.DataFrame,
    representation: Representation,
    settings: KernelSettings,
    seed: int,
) -> KernelSpace:
    return learn_kernel(raw if representation == "raw" else lstm, hours, settings, seed)


def tabulate_four_actions(
    cohort: pd.DataFrame, hours: pd.DataFrame, points: pd.DataFrame
) -> pd.DataFrame:
    """`four_action_decision_points.parquet`: one row per hour, with the supported actions."""
    return pd.concat([identify(hours, cohort), hours[["treated", "action"]], points], axis=1)


def four_action_section(
    hours: pd.DataFrame,
    space: KernelSpace,
    points: pd.DataFrame,
    representation: Representation,
    treatment: str,
    second_treatment: str,
    context: ReportContext,
) -> Section:
    first, second = treatment_label(treatment), treatment_label(second_treatment)
    names = ["neither", first, second, "both"][: space.probabilities.shape[1]]
    quality = _quality(hours, space, names)
    overall = quality.shareable(context.min_count).query("status == 'all'").dropna(subset="auroc")
    return Section(
        context,
        f"Four actions: neither, {first}, {second} or both",
        exhibits=[quality, _support(hours, points, names)],
        methods=[
            f"In the four-action setting the action also said whether {second} treatment was given "
            "in the window, in hospitals that record it. The kernel was learned anew on the "
            f"{REPRESENTATIONS[representation].replace('Raw', 'raw')} representation, and an hour "
            "with at least two supported actions was a decision point."
        ],
        metrics={
            metric_name("decisions/four_actions/auroc", str(row.code)): row.auroc
            for row in overall.itertuples()
        },
    )


def _statuses(hours: pd.DataFrame) -> dict[str, pd.Series]:
    treated = hours["treated"]
    return {"all": treated | ~treated, "untreated": ~treated, "treated": treated}


def _quality(hours: pd.DataFrame, space: KernelSpace, names: list[str]) -> Exhibit:
    scored = ~np.isnan(space.probabilities[:, 0])
    rows = []
    for status, wanted in _statuses(hours).items():
        own, chances = hours[wanted & scored], space.probabilities[wanted & scored]
        for code, name in enumerate(names):
            taken = (own["action"] == code).to_numpy()
            guessed = chances.argmax(axis=1) == code
            rows.append(
                {"status": status, "code": code, "action": name}
                | ranking_of(chances[:, code], taken, own["patient"])
                | {"prevalence": taken.mean() if len(own) else np.nan}
                | {"recall": guessed[taken].mean() if taken.any() else np.nan}
            )

    def view(shown: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Current status": shown["status"].str.capitalize(),
                "Action": shown["action"].str.capitalize(),
                "Hours": shown["marked_hours"],
                "Share of hours": shown["prevalence"],
                "AUROC (95% CI)": score_column(shown),
                "AUPRC": shown["auprc"],
                "Recall": shown["recall"],
            }
        )

    revealing = ["marked_hours", "auroc", "low", "high", "auprc", "prevalence", "recall"]
    return Exhibit(
        "four_action_quality",
        "How well each of the four actions is predicted",
        "Each action against the other three, on held-out patients. Compare the AUPRC with the "
        "share of hours, which is what guessing scores. Recall is how often the action, when "
        "taken, was also the likeliest one. The current status alone lifts the scores over all "
        "hours. Where an action is poorly predicted, its decision points deserve little trust.",
        pd.DataFrame(rows),
        counts={"patients": ["hours", *revealing], "rarer_patients": revealing},
        view=view,
    )


def _support(hours: pd.DataFrame, points: pd.DataFrame, names: list[str]) -> Exhibit:
    marks = {"two or more: a decision point": points["is_decision_point"]}
    marks |= {name: points[f"supports_{code}"] for code, name in enumerate(names)}
    table = pd.DataFrame(
        {"status": status, "supported": name} | share_of(marked[wanted], hours["patient"][wanted])
        for status, wanted in _statuses(hours).items()
        for name, marked in marks.items()
    )

    def view(shown: pd.DataFrame) -> pd.DataFrame:
        texts = shown.assign(
            text=percent_column(shown), supported=shown["supported"].str.capitalize()
        )
        wide = texts.pivot_table("text", "supported", "status", aggfunc="first", sort=False)
        wide.columns = [f"{status.capitalize()} hours" for status in wide.columns]
        return wide.rename_axis("Supported action").reset_index()

    return Exhibit(
        "four_action_support",
        "Which of the four actions the data support",
        "The share of hours whose neighbours support each action, with 95% intervals.",
        table,
        counts={"patients": ["hours", *_SHARE], "rarer_patients": _SHARE},
        view=view,
    )
