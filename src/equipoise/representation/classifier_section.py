"""The classifiers' quality, the kernel's weights and the LSTM's training."""

from typing import TYPE_CHECKING

import pandas as pd

from equipoise.errors import TooFewDataError
from equipoise.report.legacy import Exhibit
from equipoise.report.palette import NEUTRAL, PALETTE
from equipoise.report.section import ReportContext, Section
from equipoise.report.style import panels, wrap
from equipoise.representation.actions import status_name
from equipoise.representation.estimates import score_column, score_text
from equipoise.representation.kernel import KernelSpace
from equipoise.representation.labels import REPRESENTATIONS, label, metric_name
from equipoise.representation.lstm import TrainedLstm
from equipoise.representation.quality import ALL_HOURS, BASELINE, score_representations
from equipoise.representation.settings import KernelSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODELS = {BASELINE: "As last hour"} | REPRESENTATIONS
_COLORS = dict(zip(_MODELS, (NEUTRAL, *PALETTE), strict=False))
_SCORES = ["marked_hours", "auroc", "low", "high", "auprc", "accuracy"]


def classifier_section(
    hours: pd.DataFrame,
    raw: KernelSpace,
    lstm: KernelSpace,
    network: TrainedLstm,
    settings: KernelSettings,
    context: ReportContext,
) -> Section:
    scores = score_representations(hours, raw, lstm)
    if scores.empty:
        raise TooFewDataError("There are 0 held-out hours to score the representations on.")
    quality = _quality(scores)
    shown = quality.shareable(context.min_count).dropna(subset="auroc")
    unscored = sorted(set(hours["decision"].unique()) - set(shown["decision"]))
    limits = [
        f"Decisions on {status_name(code, True)} were not studied: fewer than "
        f"{settings.min_patients} training patients had the rarer action."
        for code in sorted(set(raw.strata.tolist()) - set(raw.weights))
    ]
    if unscored:
        limits.append(
            f"No classifier score for: {', '.join(unscored)}. Fewer than "
            f"{max(context.min_count, 2)} held-out patients were scored with the rarer action."
        )
    losses = network.losses.set_index("epoch")
    return Section(
        context,
        "What makes two hours alike",
        exhibits=[quality, _weights(raw), _training(network)],
        findings=_findings(shown),
        limits=limits,
        methods=[_methods(network, settings)],
        departures=["Treated and untreated hours have separate kernels, and are never neighbours."]
        * settings.by_status,
        metrics={
            metric_name("representation", str(row.model), "auroc", str(row.decision)): row.auroc
            for row in shown.itertuples()
        },
        curves={f"representation/lstm/{name}_loss": losses[name].to_dict() for name in losses},
    )


def _findings(shown: pd.DataFrame) -> list[str]:
    own = shown[(shown["decision"] != ALL_HOURS) & (shown["model"] == "raw")]
    scores = [
        f"{score_text(row.auroc, row.low, row.high)} for a {row.decision}"
        for row in own.itertuples()
    ]
    if not scores:
        return []
    return [
        "Similar patients' actions predict a held-out patient's with an AUROC (95% CI) of "
        f"{', '.join(scores)}; repeating the last hour's treatment scores 0.50 on each."
    ]


def _methods(network: TrainedLstm, settings: KernelSettings) -> str:
    best = int(network.losses.set_index("epoch")["validation"].idxmin())
    floors = ", ".join(label(name).name for name in settings.always)
    return (
        "We compared two representations: the standardised state, and the hidden state of a "
        f"one-layer forward LSTM with {network.settings.hidden_size} units. The LSTM was trained "
        "with AdamW and a group lasso on its inputs to predict the action, and stopped early on "
        f"validation patients (epoch {best} of {len(network.losses)}). For each representation"
        f"{' and treatment status' * settings.by_status}, the kernel was exp(−d²), where the "
        "distance d had one weight per feature. "
        "The weights maximised the likelihood of training hours' actions under "
        "the kernel-weighted vote of other patients' hours, with a cost for each feature used"
        + (f"; {floors} kept a weight of at least {settings.least_weight:g}" if floors else "")
        + ". The same vote classified held-out hours. Intervals are clustered by patient."
    )


def _quality(scores: pd.DataFrame) -> Exhibit:
    def view(shown: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Decision": shown["decision"].str.capitalize(),
                "Model": shown["model"].map(_MODELS),
                "Patients": shown["patients"],
                "Hours": shown["hours"],
                "AUROC (95% CI)": score_column(shown),
                "AUPRC": shown["auprc"],
                "Accuracy": shown["accuracy"],
            }
        )

    return Exhibit(
        "classifier_quality",
        "How well each representation predicts the action",
        "The kernel classifier on held-out patients, with 95% intervals. Over all hours, repeating "
        "the last hour's treatment already scores well, so judge a representation by the separate "
        "decisions. There, the baseline's AUPRC is the share of hours with a start or a stop.",
        scores,
        counts={"patients": ["hours", *_SCORES], "rarer_patients": _SCORES},
        draw=_draw_quality,
        view=view,
    )


def _draw_quality(table: pd.DataFrame) -> "Figure":
    figure, (axis,) = panels(height=2.7)
    decisions = list(table["decision"].unique())
    for shift, (model, name) in enumerate(_MODELS.items(), -1):
        own = table[table["model"] == model].dropna(subset="auroc")
        places = [decisions.index(decision) + 0.22 * shift for decision in own["decision"]]
        axis.hlines(places, own["low"], own["high"], color=_COLORS[model])
        axis.plot(own["auroc"], places, "o", color=_COLORS[model], label=name)
    axis.axvline(0.5, color=NEUTRAL, linewidth=0.6, linestyle=":")
    axis.set_yticks(range(len(decisions)), [name.capitalize() for name in decisions])
    axis.set(xlabel="AUROC on held-out patients", ylim=(len(decisions) - 0.5, -0.5))
    axis.set_xlim(min(axis.get_xlim()[0], 0.45), 1)
    figure.legend(loc="outside right center")
    return figure


def _weights(raw: KernelSpace) -> Exhibit:
    table = pd.DataFrame(
        {
            "decision": status_name(code, raw.by_status),
            "feature": name,
            "label": label(str(name)).name,
            "weight": weight,
        }
        for code, weights in raw.weights.items()
        for name, weight in weights.items()
    )
    return Exhibit(
        "kernel_weights",
        "The features that make two hours alike",
        "The raw kernel's weights, per standard deviation. The heavier a feature, the closer two "
        "hours must be in it. Features that are not shown have no weight: alike hours may differ "
        "in them. Of two features that carry the same information, often only one is kept.",
        table,
        counts={},
        draw=_draw_weights,
    )


def _draw_weights(table: pd.DataFrame) -> "Figure":
    groups = table.groupby("decision")
    longest = groups.size().max()
    figure, axes = panels(groups.ngroups, 2, height=0.9 + 0.3 * longest, sharex=True)
    for axis, (decision, own) in zip(axes, groups, strict=True):
        axis.barh(range(len(own)), own["weight"], height=0.6)
        axis.set_yticks(range(len(own)), [wrap(name) for name in own["label"]])
        axis.set(title=str(decision).capitalize(), xlabel="Weight", ylim=(longest - 0.5, -0.5))
    return figure


def _training(network: TrainedLstm) -> Exhibit:
    def draw(table: pd.DataFrame) -> "Figure":
        figure, (axis,) = panels(height=2.2)
        for name in ("training", "validation"):
            axis.plot(table["epoch"], table[name], label=f"{name.capitalize()} patients")
        kept = table.loc[table["validation"].idxmin()]
        axis.plot(kept["epoch"], kept["validation"], "ko", label="Epoch kept")
        axis.set(xlabel="Epoch", ylabel="Cross-entropy per hour")
        axis.locator_params(axis="x", integer=True)
        axis.legend()
        return figure

    return Exhibit(
        "lstm_training",
        "Training the LSTM",
        "Lower is better. Validation patients are a part of the training patients, not the "
        "held-out ones.",
        network.losses,
        counts={},
        draw=draw,
    )
