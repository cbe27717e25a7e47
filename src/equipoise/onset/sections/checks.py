"""Other ways to look at the same question: other controls, the clock alone, and pooled sites."""

from functools import partial

import pandas as pd

from equipoise.onset.evaluation import Evaluation
from equipoise.onset.labels import MODEL_LABELS, intervals, pair_columns
from equipoise.onset.models import BASELINE
from equipoise.onset.sampling import Design
from equipoise.onset.sections.exhibits import results_exhibit, shown
from equipoise.onset.settings import SamplingSettings
from equipoise.report.formats import listing, plural
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section


def checks_section(
    evaluation: Evaluation,
    pooled: Evaluation,
    design: Design,
    settings: SamplingSettings,
    context: ReportContext,
) -> Section:
    everything, hours = evaluation.performance, evaluation.headline
    baseline = everything[
        (everything["model"] == BASELINE) & (everything["controls"] == design.controls)
    ]
    exhibits = [
        results_exhibit(
            "controls",
            f"Matched and published controls, {hours} h before onset",
            "AUROC with 95% intervals. Matched controls are at risk at the cases’ own times "
            "since admission, so the clock cannot tell them apart. The paper’s controls end at a "
            "random time in their stay: whatever the time-only model scores above 0.5 there is "
            "an artefact that the other models can use too. That model has two terms and is not "
            "cross-validated.",
            everything[everything["horizon"] == hours],
            view=partial(_models_view, extra="controls"),
        ),
        results_exhibit(
            "time_baseline",
            "The clock alone, by horizon",
            f"The AUROC of the time since admission at its own site, with {design.controls} "
            "controls. A useful model must beat it.",
            baseline,
            view=lambda table: _by_horizon(
                table[table["validity"] == "internal"], "train_site", "auroc"
            ),
        ),
        _samples_exhibit(design, settings),
    ]
    if len(pooled.performance):
        exhibits.insert(
            1,
            results_exhibit(
                "pooled",
                "Pooled models, leaving one site out",
                f"AUROC {hours} h before onset, with 95% intervals, of models trained on all "
                "other sites together. Compare each row with that site’s column in the matrix "
                "above.",
                pooled.performance,
                view=_models_view,
            ),
        )
    pairs = pd.concat([evaluation.pairs, *[pooled.pairs] * (len(pooled.pairs) > 0)])
    if len(shared := pairs[pairs["shared_patients"] > 0]):
        exhibits.append(_shared_exhibit(shared))

    skipped = design.counts[~design.counts["fitted"]]
    limits = [
        f"Fewer than {settings.min_case_patients} patients with each outcome are left, so no model "
        "was fitted, at: "
        + listing(
            f"{site} ({listing(rows['horizon'].unique(), 12)} h)"
            for site, rows in skipped.groupby("site")
        )
        + "."
    ]
    quoted = shown(pooled.performance, context.min_count)
    means = (
        quoted[quoted["validity"] == "external"].groupby("model")["auroc"].mean()
        if len(quoted)
        else {}
    )
    return Section(
        context,
        "Controls, the clock and pooled sites"
        if len(pooled.performance)
        else "Controls and the clock",
        exhibits,
        limits=limits if len(skipped) else [],
        metrics={f"onset/auroc_pooled_{model}": value for model, value in means.items()},
    )


def _models_view(table: pd.DataFrame, extra: str | None = None) -> pd.DataFrame:
    keys = pair_columns(table) | ({extra.capitalize(): table[extra]} if extra else {})
    cells = pd.DataFrame(keys).assign(model=table["model"], text=intervals(table, "auroc"))
    wide = cells.pivot(index=list(keys), columns="model", values="text")
    return wide[list(MODEL_LABELS)].rename(columns=MODEL_LABELS).reset_index()


def _by_horizon(table: pd.DataFrame, site: str, value: str) -> pd.DataFrame:
    wide = table.pivot(index=site, columns="horizon", values=value)
    return wide.rename(columns="{} h".format).rename_axis("Site").reset_index()


def _samples_exhibit(design: Design, settings: SamplingSettings) -> Exhibit:
    names = {
        "site": "Site",
        "controls": "Kind of controls",
        "horizon": "Horizon (h)",
        "case_rows": "Cases",
        "case_rows_left_out": "Cases left out",
        "control_rows": "Controls",
        "control_patients": "Distinct control patients",
        "control_rows_left_out": "Controls left out",
    }
    horizons = [design.headline, design.counts["horizon"].max()]
    counts: dict[str, list[str]] = {}
    for outcome in ("case", "control"):
        kept, lost = (
            [f"{outcome}_rows{end}", f"{outcome}_patients{end}"] for end in ("", "_left_out")
        )
        counts |= {kept[1]: kept, lost[1]: lost}
    return Exhibit(
        name="samples",
        title="Rows behind the models",
        caption=(
            "One rule holds for cases and controls: a row needs an end time, and a prediction "
            f"time at least {settings.min_history:g} h after admission. A stay too short to draw "
            "a published control time from has no end time, nor has a case with nobody left to "
            f"match. The file has {plural(design.counts['horizon'].nunique(), 'horizon')}."
        ),
        table=design.counts,
        counts=counts,
        view=lambda table: table.loc[table["horizon"].isin(horizons), list(names)].rename(
            columns=names
        ),
    )


def _shared_exhibit(shared: pd.DataFrame) -> Exhibit:
    return Exhibit(
        name="shared_patients",
        title="Patients at two sites",
        caption=(
            "These patients are in the training site’s cohort too, so they left the test site. A "
            "blank is a small count."
        ),
        table=shared[["train_site", "test_site", "shared_patients", "evaluated"]],
        counts={"shared_patients": []},
        view=lambda table: table.set_axis(
            ["Trained at", "Tested at", "Patients removed", "Enough left"], axis=1
        ),
    )
