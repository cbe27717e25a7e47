"""How many hours are decision points, and how much that depends on the choices made."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from equipoise.decisions.settings import PointSettings
from equipoise.decisions.threshold import ENOUGH, POPULATED, TOLERANCE, Thresholds
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section
from equipoise.report.style import panels
from equipoise.representation.actions import DECISIONS, status_name
from equipoise.representation.estimates import percent_column, percent_text, share_of
from equipoise.representation.labels import REPRESENTATIONS, metric_name
from equipoise.representation.quality import ALL_HOURS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHARE = ["marked_hours", "share", "low", "high"]


def points_section(
    hours: pd.DataFrame,
    raw: pd.DataFrame,
    lstm: pd.DataFrame,
    raw_thresholds: Thresholds,
    lstm_thresholds: Thresholds,
    settings: PointSettings,
    by_status: bool,
    context: ReportContext,
) -> Section:
    thresholds = {"raw": raw_thresholds, "lstm": lstm_thresholds}
    counts, overlap = _counts(hours, {"raw": raw, "lstm": lstm}), _overlap(hours, raw, lstm)
    shown = counts.shareable(context.min_count).dropna(subset="share")
    metrics = {
        metric_name("decisions", row.representation, row.patients_in, row.decision): row.share
        for row in shown.itertuples()
    }
    jaccard = overlap.shareable(context.min_count)["jaccard"]
    metrics["decisions/overlap"] = jaccard.iloc[0]
    return Section(
        context,
        "Decision points",
        exhibits=[counts, overlap, _sensitivity(thresholds, by_status)],
        findings=_findings(shown),
        methods=[_methods(thresholds, settings, by_status)],
        departures=_departures(settings),
        metrics=metrics,
    )


def _by_decision(hours: pd.DataFrame) -> dict[str, pd.Series]:
    masks = {name: hours["decision"] == name for name in DECISIONS}
    return {ALL_HOURS: hours["hour"].notna()} | {name: x for name, x in masks.items() if x.any()}


def _counts(hours: pd.DataFrame, points: dict[str, pd.DataFrame]) -> Exhibit:
    rows = []
    for name, found in points.items():
        for decision, wanted in _by_decision(hours).items():
            for part, held_out in (("training", False), ("held out", True)):
                own = wanted & (hours["held_out"] == held_out)
                patients = hours.loc[own, "patient"]
                published = share_of(found.loc[own, "by_published_count"], patients)
                rows.append(
                    {"representation": name, "decision": decision, "patients_in": part}
                    | share_of(found.loc[own, "is_decision_point"], patients)
                    | {f"published_{key}": published[key] for key in (*_SHARE, "rarer_patients")}
                )

    def view(shown: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "States": shown["representation"].map(REPRESENTATIONS),
                "Decision": shown["decision"].str.capitalize(),
                "Patients": shown["patients_in"].str.capitalize(),
                "Hours": shown["hours"],
                "Decision points": shown["marked_hours"],
                "Share (95% CI)": percent_column(shown),
                "By the paper's count": shown["published_marked_hours"],
                "Its share (95% CI)": percent_column(shown, "published_"),
            }
        )

    as_published = [f"published_{key}" for key in _SHARE]
    return Exhibit(
        "decision_point_counts",
        "How many hours are decision points",
        "Similar shares in training and held-out patients mean that the result carries over to "
        "new patients. The paper's count uses the same neighbourhoods, but asks only for N hours "
        "of each action, the patient's own included; crowded places pass it even where nearly "
        "everybody agrees.",
        pd.DataFrame(rows),
        counts={
            "patients": ["hours", *_SHARE, *as_published],
            "rarer_patients": _SHARE,
            "published_rarer_patients": as_published,
        },
        view=view,
    )


def _overlap(hours: pd.DataFrame, raw: pd.DataFrame, lstm: pd.DataFrame) -> Exhibit:
    in_raw, in_lstm = raw["is_decision_point"], lstm["is_decision_point"]
    cells = {
        "both": in_raw & in_lstm,
        "raw_only": in_raw & ~in_lstm,
        "lstm_only": ~in_raw & in_lstm,
    }
    rows = []
    for decision, wanted in _by_decision(hours).items():
        sizes = {name: int((cell & wanted).sum()) for name, cell in cells.items()}
        patients = {
            f"{k}_patients": hours["patient"][x & wanted].nunique() for k, x in cells.items()
        }
        jaccard = sizes["both"] / (sum(sizes.values()) or np.nan)
        rows.append({"decision": decision, **sizes, "jaccard": jaccard, **patients})
    headings = {
        "decision": "Decision",
        "both": "In both",
        "raw_only": "Raw only",
        "lstm_only": "LSTM only",
        "jaccard": "Jaccard index",
    }

    def view(shown: pd.DataFrame) -> pd.DataFrame:
        named = shown.assign(decision=shown["decision"].str.capitalize())
        return named[list(headings)].rename(columns=headings)

    return Exhibit(
        "representation_overlap",
        "Do the two representations find the same decision points?",
        "Hours that are decision points. The Jaccard index is those in both divided by those in "
        "either: 1 means the same set. Trust most what both find.",
        pd.DataFrame(rows),
        counts={f"{name}_patients": [name, "jaccard"] for name in cells},
        view=view,
    )


def _sensitivity(thresholds: dict[str, Thresholds], by_status: bool) -> Exhibit:
    table = pd.concat(
        found.sensitivity.assign(representation=name) for name, found in thresholds.items()
    )
    table.insert(0, "decision", [status_name(code, by_status) for code in table.pop("stratum")])
    table.insert(0, "representation", table.pop("representation"))
    return Exhibit(
        "sensitivity",
        "How much r and N matter",
        "Estimated on a sample of training hours; the dot marks the values used. A higher r means "
        "closer neighbours. Above: the share of decision points, which is robust where the curves "
        "are flat and together. Below: their overlap (Jaccard index) with the set that was used.",
        table,
        counts={},
        draw=_draw_sensitivity,
    )


def _draw_sensitivity(table: pd.DataFrame) -> "Figure":
    groups = table.groupby(["representation", "decision"], sort=False)
    figure, axes = panels(2 * groups.ngroups, groups.ngroups, height=2.1, sharex=True, sharey="row")
    for place, ((name, decision), own) in enumerate(groups):
        above, below = axes[place], axes[place + groups.ngroups]
        for axis, column, scale in ((above, "share", 100), (below, "jaccard", 1)):
            for size, line in own.groupby("min_neighbours"):
                axis.plot(line["threshold"], scale * line[column], label=f"N = {size}")
            used = own[own["chosen"]]
            axis.plot(used["threshold"], scale * used[column], "ko", markersize=4, clip_on=False)
        above.set_title(f"{REPRESENTATIONS[name]}, {decision}")
        below.set(xlabel="Threshold r", xlim=(0, 1), ylim=(0, 1.03))
    axes[0].set(ylabel="Decision points\n(% of hours)", ylim=(0, None))
    axes[groups.ngroups].set_ylabel("Overlap with\nthe set used")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


def _findings(shown: pd.DataFrame) -> list[str]:
    own = shown.query("representation == 'raw' and patients_in == 'held out'")
    shares = [
        f"{percent_text(row.share, row.low, row.high)} of the hours that pose a {row.decision}"
        for row in own[own["decision"] != ALL_HOURS].itertuples()
    ]
    if not shares:
        return []
    return [
        "In held-out patients, alike patients were treated both ways in "
        f"{', '.join(shares)} (95% CIs; raw states)."
    ]


def _methods(thresholds: dict[str, Thresholds], settings: PointSettings, by_status: bool) -> str:
    values = "; ".join(
        f"{REPRESENTATIONS[name]}, {status_name(code, by_status)}: {threshold:g}"
        for name, found in thresholds.items()
        for code, threshold in found.chosen.items()
    )
    choice = (
        f"Among the thresholds whose neighbourhoods predicted training hours' actions within "
        f"{TOLERANCE:.0%} of the best (in entropy explained), r was the highest at which "
        f"{POPULATED:.0%} of a sample balanced by action had {ENOUGH * settings.min_neighbours} "
        f"neighbouring patients, or else the lowest ({values})."
        if settings.threshold is None
        else f"The threshold was r = {settings.threshold:g}."
    )
    share = settings.min_share
    votes = (
        f" and {share.untreated:.0%} of the votes ({share.treated:.0%} for treated patients), each "
        "patient's one vote being split over their hours in the neighbourhood"
    )
    return (
        "An hour's neighbours were the hours of "
        f"{'any' if settings.own_patient else 'other'}"
        f"{'' if settings.held_out_neighbours else ' training'} patients"
        f"{' with the same treatment status' * by_status} whose kernel value was at least r, found "
        f"by exact search. {choice} An action was supported if it had at least "
        f"{settings.min_neighbours} neighbouring {settings.count}"
        f"{votes * bool(share.untreated or share.treated)}. An hour with two supported actions "
        "was a decision point."
    )


def _departures(settings: PointSettings) -> list[str]:
    departures = {
        "N counts patients rather than hours.": settings.count == "patients",
        "A patient's own hours are not neighbours.": not settings.own_patient,
        "Only training patients are neighbours.": not settings.held_out_neighbours,
        "The rarer action needs a share of the neighbours' votes as well as a count.": (
            settings.min_share.untreated or settings.min_share.treated
        ),
        "The threshold r is chosen from the training data.": settings.threshold is None,
    }
    return [text for text, applies in departures.items() if applies]
