"""The report's section on how robust the regions are."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from equipoise.decisions.sweep.compactness import COVERAGE
from equipoise.decisions.sweep.grid import METRIC_NAMES
from equipoise.decisions.sweep.heatmaps import SCORES, draw_heatmaps, pair_table
from equipoise.decisions.sweep.results import Outcome, StratumSweep, Sweep
from equipoise.decisions.sweep.settings import SMALLEST_SAMPLE, SweepSettings
from equipoise.report.formats import number as cell_text
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

REPRESENTATIONS = {"raw": "raw", "lstm": "LSTM"}
PAPER_SEEDS = 10
HEADINGS = {
    "representation": "Representation",
    "decision": "Decision",
    "outcome": "Result",
    "regions": "Regions",
    "patients": "Patients",
    "sampled": "Points swept",
    "configuration": "Chosen configuration",
    "consistency": "Consistency",
    "shuffled": "Shuffled",
    "adjusted_rand": "Adjusted Rand",
    "weakest_jaccard": "Weakest region's Jaccard",
    "background_share": "Share of hours in ellipsoid",
}


def sweep_section(
    sweeps: Mapping[str, Sweep], context: ReportContext, strata_names: Mapping[int, str]
) -> Section:
    """`sweeps` is by representation, and `strata_names` holds words such as "starting"."""
    rows, limits, heatmaps = [], [], []
    metrics: dict[str, float] = {}
    for name, sweep in sweeps.items():
        shown = REPRESENTATIONS.get(name, name)
        pairs = []
        for code, stratum in sweep.strata.items():
            decision = strata_names[code]
            row = _summarise(stratum)
            rows.append({"representation": shown, "decision": decision} | row)
            prefix = f"decisions/sweep/{name}/{re.sub(r'[^A-Za-z0-9]+', '_', decision)}"
            metrics |= {f"{prefix}/{key}": row[key] for key in ("regions", *SCORES) if key in row}
            if stratum.comparison is not None:
                pairs.append(pair_table(stratum.comparison).assign(decision=decision))
            if not stratum.n_regions:
                why = _why(stratum, sweep.settings, context)
                limits.append(f"{decision.capitalize()}, {shown} states: {why}")
        if pairs:
            heatmaps.append(_heatmaps(name, shown, pd.concat(pairs, ignore_index=True)))
    settings = next(iter(sweeps.values())).settings
    return Section(
        context,
        "How robust the regions are",
        exhibits=[_summary(pd.DataFrame(rows, columns=list(HEADINGS))), *heatmaps],
        limits=limits,
        methods=[_methods(settings)],
        departures=_departures(settings),
        metrics=metrics,
    )


def _summarise(stratum: StratumSweep) -> dict[str, Any]:
    row: dict[str, Any] = {
        "outcome": stratum.outcome.value,
        "regions": stratum.n_regions,
        "patients": stratum.patients,
        "background_share": stratum.background_share,
    }
    if (comparison := stratum.comparison) is not None:
        row |= {"sampled": len(stratum.sample), "configuration": comparison.configuration.label}
        row |= {key: float(getattr(comparison, key)[comparison.chosen].mean()) for key in SCORES}
        row["weakest_jaccard"] = min(comparison.recurrence[stratum.stable], default=np.nan)
    return row


def _why(stratum: StratumSweep, settings: SweepSettings, context: ReportContext) -> str:
    patients = context.count(stratum.patients)
    if stratum.outcome is Outcome.TOO_FEW:
        return (
            f"no regions were sought in the decision points of {patients} patients. That takes "
            f"{SMALLEST_SAMPLE} points that are not near-repeats, from at least "
            f"{settings.min_patients} patients."
        )
    share = stratum.background_share
    spread = "" if share is None else f", and spread over {share:.0%} of the studied hours"
    return (
        f"no stable regions. The decision points of {patients} patients form no clusters that "
        f"recur across projections{spread}."
    )


def _summary(table: pd.DataFrame) -> Exhibit:
    return Exhibit(
        name="sweep_summary",
        title="What the robustness sweep found",
        caption=(
            "The scores are the chosen configuration's means against all configurations. "
            "Consistency means something only where it exceeds its shuffled value. The Jaccard "
            "index says how well a region recurs in the other runs (1: exactly). Points that do "
            "not split are one region if the ellipsoid around them holds a small share of all "
            "studied hours."
        ),
        table=table.astype({"sampled": "Int64", "background_share": float}).round(3),
        counts={"patients": ["sampled"]},
        view=_view,
    )


def _view(table: pd.DataFrame) -> pd.DataFrame:
    """A column for each sweep, since the scores are too many for a page's width."""
    empty = [name for name in table if name != "patients" and table[name].isna().all()]
    cells = table.drop(columns=empty).round(2).astype(object).map(cell_text)
    names = cells.pop("representation") + ", " + cells.pop("decision")
    return cells.set_axis(names).rename(columns=HEADINGS).T.reset_index(names="")


def _heatmaps(name: str, shown: str, pairs: pd.DataFrame) -> Exhibit:
    return Exhibit(
        name=f"consistency_{name}",
        title=f"Agreement between projections, {shown} states",
        caption=(
            "Each cell compares the row's clusters with the column's, averaged over seeds. Within "
            "a block, UMAP's neighbours or t-SNE's perplexity grow downwards and to the right; "
            "the arrow marks the chosen configuration. Real structure is light on the left and "
            "right and darker in the middle. Points that do not split are light on the left and "
            "in the middle, since one big cluster is always consistent, and dark on the right, "
            "where such a run scores 0."
        ),
        table=pairs,
        counts={},
        draw=draw_heatmaps,
    )


def _methods(settings: SweepSettings) -> str:
    def listed(values: Iterable[object]) -> str:
        return ", ".join(f"{x:g}" if isinstance(x, float) else str(x) for x in values)

    optimiser = "umap-learn's" if settings.umap_optimizer == "umap-learn" else "Equipoise's own"
    methods = []
    if settings.neighbours:
        methods.append(f"UMAP ({listed(settings.neighbours)} neighbours; {optimiser} optimiser)")
    if settings.perplexities:
        methods.append(f"exact t-SNE (perplexity {listed(settings.perplexities)})")
    return (
        f"For each decision, up to {settings.sample_size:,} distinct decision points were sampled "
        "evenly across patients, without near-repeats of a patient. They were projected with "
        f"{' and '.join(methods)}, with sizes capped at a third of the sample, under the "
        f"{listed(METRIC_NAMES[metric] for metric in settings.metrics)} distance, from "
        f"{settings.seeds} random starts each. Each projection was clustered with HDBSCAN "
        f"(clusters of at least {settings.min_patients} patients and {settings.min_share:.0%} of "
        "the sample), and clusters were joined unless the density between them in the original "
        f"space fell significantly and to {settings.valley_depth:.0%} or less. We chose the "
        "configuration and start with the highest mean adjusted Rand index against all runs, "
        "scoring 0 for a run that did not split. A cluster was a region if its median Jaccard "
        f"index in the other runs reached {settings.min_jaccard:g}; one holding most of the sample "
        "counted only beside another. Other decision points took the region of the nearest "
        "sampled point, unless that was far. Points without such regions formed a single region "
        f"if the ellipsoid around {COVERAGE:.0%} of them held at most "
        f"{settings.compact_share:.0%} of the studied hours."
    )


def _departures(settings: SweepSettings) -> list[str]:
    departures = [
        "The paper names no clustering algorithm and chooses its projection by inspection. We "
        "cluster a sample with HDBSCAN and choose by a rule that can also find no regions."
    ]
    if settings.seeds != PAPER_SEEDS:
        departures.append(f"The sweep has {settings.seeds} seeds; the paper has {PAPER_SEEDS}.")
    unused = [name for metric, name in METRIC_NAMES.items() if metric not in settings.metrics]
    unused += ["UMAP"] * (not settings.neighbours) + ["t-SNE"] * (not settings.perplexities)
    if unused:
        departures.append(f"The sweep leaves out the paper's {', '.join(unused)}.")
    return departures
