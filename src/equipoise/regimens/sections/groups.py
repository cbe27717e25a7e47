"""Which regimens are given."""

from functools import partial

import numpy as np
import pandas as pd

from equipoise.regimens.figures.groups import draw_groups, draw_heatmap
from equipoise.regimens.levels import Levels
from equipoise.regimens.naming import UNCERTAIN
from equipoise.regimens.sections.wording import percent
from equipoise.regimens.settings import ClusteringSettings, LabelSettings, LevelSettings
from equipoise.regimens.tree import Tree
from equipoise.regimens.vectors import Treatments
from equipoise.report.formats import listing, plural
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

_HEATMAP_TREATMENTS = 36
_OFTEN = 0.25


def groups_section(
    treatments: Treatments,
    tree: Tree,
    levels: Levels,
    clustering: ClusteringSettings,
    labels: LabelSettings,
    rule: LevelSettings,
    context: ReportContext,
) -> Section:
    table = levels.groups.assign(
        share=levels.groups["admissions"] / len(tree.leaf_of),
        chosen=levels.groups["level"] == levels.chosen,
        often_with=_often_with(treatments, levels, context.min_count),
    )
    columns = ["label", "often_with", "admissions", "patients", "share", "stability", "modelled"]
    groups = Exhibit(
        "groups",
        "Regimen groups",
        f"The {levels.chosen} groups of the chosen level, named after the treatments that at least "
        f"{labels.share:.0%} of their admissions had; others that {_OFTEN:.0%} or "
        "more had stand beside the bar. Stability is a group's mean overlap with its "
        f"best match when patients are resampled: 1 is perfect, and below {rule.min_stability:g} "
        "the group may be chance. Grey groups are too small to model. The table has every level.",
        table[["level", "chosen", "group", *columns]],
        counts={"patients": ["label", "often_with", "admissions", "share"]},
        draw=partial(draw_groups, min_stability=rule.min_stability),
    )
    shown = groups.shareable(context.min_count).query("chosen").dropna(subset="label")
    score = levels.scores.set_index("level").loc[levels.chosen]
    departures = [
        "A stated rule recommends the level from the treatments alone; the paper's was an "
        "expert's choice, guided by pseudo-R²."
    ]
    if clustering.scaling == "bounded":
        departures.append(
            "Treatments are scaled with bounded weights. The paper's z-scores let a drug given to "
            "a few admissions outweigh the difference between common regimens."
        )
    return Section(
        context,
        "Regimens",
        [groups, _heatmap(treatments, tree, levels, context.min_count)],
        findings=[_finding(shown, levels, treatments, score["described"], rule)],
        methods=[_methods(treatments, tree, levels, clustering, labels, rule)],
        departures=departures,
        metrics={
            "regimens/level": levels.chosen,
            "regimens/recommended_level": levels.recommended,
            "regimens/elbow": levels.elbow,
            **{f"regimens/{name}": score[name] for name in ("described", "stability", "match")},
        },
    )


def _often_with(treatments: Treatments, levels: Levels, min_count: int) -> list[str]:
    """Treatments that are common in a group, though not enough for its label."""
    texts = []
    for level, group, core in levels.groups[["level", "group", "core"]].itertuples(index=False):
        inside = levels.members[level] == group
        given, patients = treatments.given[inside], treatments.patients[inside]
        shares = given.mean(axis=0)
        often = [
            f"{treatments.names[column]} {shares[column]:.0%}"
            for column in np.argsort(-shares, kind="stable")
            if shares[column] >= _OFTEN
            and treatments.names[column] not in core
            and len(np.unique(patients[given[:, column]])) >= min_count
        ]
        texts.append(", ".join(often))
    return texts


def _finding(
    shown: pd.DataFrame, levels: Levels, given: Treatments, described: float, rule: LevelSettings
) -> str:
    named = shown[~shown["label"].str.startswith(UNCERTAIN)].head(3)
    largest = listing(f"{row.label} ({percent(row.share)})" for row in named.itertuples())
    stable = levels.groups.query("level == @levels.chosen")["stability"] >= rule.min_stability
    return (
        f"The treatments of {len(given.patients):,} admissions of {given.patients.max() + 1:,} "
        f"patients fall into {levels.chosen} groups{', led by ' if largest else ''}{largest}. "
        f"Of these groups, {stable.sum()} recur when patients are resampled. The labels of the "
        f"large, stable groups describe what {described:.0%} of admissions were given."
    )


def _heatmap(treatments: Treatments, tree: Tree, levels: Levels, min_count: int) -> Exhibit:
    hidden = (levels.groups["patients"] < min_count).groupby(levels.groups["level"]).sum()
    level = hidden.index[hidden <= hidden[levels.chosen]].max()
    members = levels.members[level]
    users = pd.DataFrame(treatments.given).groupby(treatments.patients).any().sum()
    common = users.nlargest((users >= min_count).sum().clip(1, _HEATMAP_TREATMENTS)).index
    given = pd.DataFrame(treatments.given[:, common], columns=np.array(treatments.names)[common])
    patients = given.groupby([members, treatments.patients]).any().groupby(level=0).sum()
    cells = pd.DataFrame(
        {"share": given.groupby(members).mean().stack(), "patients": patients.stack()}
    )
    groups = levels.groups.loc[levels.groups["level"] == level, ["group", "label", "patients"]]
    rows = tree.branches(level).merge(groups).rename(columns={"patients": "group_patients"})
    table = rows.merge(_treatment_branches(given), how="cross").merge(
        cells.rename_axis(["group", "treatment"]).reset_index(), how="left"
    )
    cut = np.sqrt(2 * np.append(0, tree.merges.cost)[-levels.chosen :][:2]).mean()
    return Exhibit(
        "heatmap",
        "Clustered heatmap of treatments",
        f"Rows are the {level} groups of one level, and the colour is the share of "
        "a group's admissions with each treatment. The tree on the left joins similar groups; "
        f"cutting it at the dashed line gives the chosen {levels.chosen}. The tree on top joins "
        "treatments that are given together. Grey cells have too few patients to show.",
        table,
        counts={"patients": ["share"], "group_patients": ["label", "share", "patients"]},
        draw=partial(draw_heatmap, cut=cut),
    )


def _treatment_branches(given: pd.DataFrame) -> pd.DataFrame:
    from scipy.cluster.hierarchy import cophenet, leaves_list, linkage
    from scipy.spatial.distance import squareform

    if given.shape[1] < 2:
        return pd.DataFrame({"treatment": given.columns, "treatment_joins_next": np.nan})
    tree = linkage(given.to_numpy().T, "average", "jaccard")
    order = leaves_list(tree)
    heights = np.append(squareform(cophenet(tree))[order[:-1], order[1:]], np.nan)
    return pd.DataFrame({"treatment": given.columns[order], "treatment_joins_next": heights})


def _methods(
    treatments: Treatments,
    tree: Tree,
    levels: Levels,
    clustering: ClusteringSettings,
    labels: LabelSettings,
    rule: LevelSettings,
) -> str:
    scaling = "Doses were standardised to z-scores."
    if clustering.scaling == "bounded":
        scaling = (
            "Each treatment was weighted by the square root of the share of admissions without "
            f"it, and each doubling of its dose against the median by {clustering.dose_weight:g}; "
            "one drug that an admission lacked from a much commoner combination had "
            f"{clustering.omission_weight:g} of its weight."
        )
    text = (
        f"{scaling} The vectors of {plural(len(treatments.names), 'treatment')} were clustered by "
        f"Ward's method, from {len(tree.leaves):,} leaves of identical or nearly identical "
        f"admissions. Groups were labelled with the treatments of at least {labels.share:.0%} of "
        f"their admissions. Stability was the mean Jaccard overlap in {clustering.bootstraps} "
        f"bootstrap samples of patients. Among the levels up to {tree.max_level} at which at least "
        f"{rule.min_match:.0%} of admissions kept their label from the elbow of k-means "
        f"({levels.elbow}), the recommended one ({levels.recommended}) maximised the share of "
        f"admissions that were treated as labelled, in a group of at least {rule.min_admissions} "
        f"admissions with a stability of at least {rule.min_stability:g} that was neither "
        f"uncertain nor a variant of a larger one, less {rule.group_cost:g} for each group."
    )
    if levels.chosen != levels.recommended:
        text += f" The investigators chose level {levels.chosen}."
    return text
