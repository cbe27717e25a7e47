"""What the groups were given, and the evidence for the clustering.

Shares here are rough. Exact ones would give away the groups' sizes, and the few admissions that
had or lacked a drug.
"""

import numpy as np
import pandas as pd

from equipoise.disclosure.rule import SmallCounts
from equipoise.disclosure.summary import Shared, Summary, Table
from equipoise.regimens.levels import Levels
from equipoise.regimens.methods import MethodComparison
from equipoise.regimens.summaries.sizes import GROUP, is_unsized
from equipoise.regimens.tree import Tree
from equipoise.regimens.vectors import Treatments

OFTEN = 0.25

_HEATMAP_TREATMENTS = 36


def summarise_groups(
    treatments: Treatments, tree: Tree, levels: Levels, sizes: Shared, rule: SmallCounts
) -> Summary:
    hidden = rule.is_small(levels.groups["patients"]).groupby(levels.groups["level"]).sum()
    level = hidden.index[hidden <= hidden[levels.chosen]].max()
    often = levels.groups[GROUP].assign(often_with=_often_with(treatments, levels, rule))
    return Summary(
        [
            Table("often_with", often),
            Table("scores", _scores(levels, sizes, len(tree.leaf_of), rule)),
            _heatmap(treatments, tree, level, rule),
        ],
        facts={
            "cut": np.sqrt(2 * np.append(0, tree.merges.cost)[-levels.chosen :][:2]).mean(),
            "heatmap_level": level,
            "step": rule.rough_step(len(tree.leaf_of)),
            "treatments": len(treatments.names),
            "leaves": len(tree.leaves),
            "max_level": tree.max_level,
        },
    )


def summarise_clustering(
    curve: pd.DataFrame, comparison: MethodComparison, rule: SmallCounts
) -> Summary:
    scores, size = comparison.scores, comparison.admissions
    cells = comparison.cells[rule.is_enough(comparison.cells["patients"])]
    cells = cells.assign(share=rule.rough(cells["admissions"] / size, size))
    return Summary(
        [
            Table("k_means", curve),
            Table("methods", scores.assign(noise_share=rule.rough(scores["noise_share"], size))),
            Table("projection", cells.drop(columns=["admissions", "patients"])),
        ]
    )


def _scores(levels: Levels, sizes: Shared, admissions: int, rule: SmallCounts) -> pd.DataFrame:
    scores, groups = levels.scores.copy(), levels.groups
    shares = ["described", "match", "stability"]
    scores[shares] = rule.rough(scores[shares], admissions)
    scores["score"] += scores["described"] - levels.scores["described"]
    # This is a sum of groups' sizes, and is shown where they all are.
    unsized = groups.loc[groups["uncertain"] & is_unsized(groups, sizes), "level"]
    is_shown = scores["level"].isin(set(levels.members) - set(unsized))
    return scores.assign(uncertainty=scores["uncertainty"].astype("Int64").where(is_shown))


def _often_with(treatments: Treatments, levels: Levels, rule: SmallCounts) -> list[str]:
    """Treatments that are common in a group, though not enough for its label."""
    texts = []
    for level, group, core in levels.groups[[*GROUP, "core"]].itertuples(index=False):
        inside = levels.members[level] == group
        given, patients = treatments.given[inside], treatments.patients[inside]
        shares = given.mean(axis=0)
        has_tenths = not rule.is_small(max(len(given) // 10, 1))  # a rougher share would mislead
        often = [
            treatments.names[column] + f" {rule.rough(shares[column], len(given)):.0%}" * has_tenths
            for column in np.argsort(-shares, kind="stable")
            if shares[column] >= OFTEN
            and treatments.names[column] not in core
            and rule.is_enough(len(np.unique(patients[given[:, column]])))
        ]
        texts.append(", ".join(often))
    return texts


def _heatmap(treatments: Treatments, tree: Tree, level: int, rule: SmallCounts) -> Table:
    members = tree.groups(level)
    users = pd.DataFrame(treatments.given).groupby(treatments.patients).any().sum()
    common = users.nlargest(rule.is_enough(users).sum().clip(1, _HEATMAP_TREATMENTS)).index
    given = pd.DataFrame(treatments.given[:, common], columns=np.array(treatments.names)[common])
    patients = given.groupby([members, treatments.patients]).any().groupby(level=0).sum()
    shares = rule.rough(given.groupby(members).mean(), np.bincount(members)[1:, None])
    # Nobody is blank like a few, or a treatment's total would give its only blank away.
    cells = pd.DataFrame({"share": shares.stack(), "_patients": patients.stack().clip(lower=1)})
    rows = tree.branches(level).merge(_treatment_branches(given, rule), how="cross")
    rows = rows.merge(cells.rename_axis(["group", "treatment"]).reset_index(), how="left")
    return Table("heatmap", rows.assign(level=level), {"_patients": ["share"]})


def _treatment_branches(given: pd.DataFrame, rule: SmallCounts) -> pd.DataFrame:
    from scipy.cluster.hierarchy import cophenet, leaves_list, linkage
    from scipy.spatial.distance import squareform

    if given.shape[1] < 2:
        return pd.DataFrame({"treatment": given.columns, "treatment_joins_next": np.nan})
    tree = linkage(given.to_numpy().T, "average", "jaccard")
    order, users = leaves_list(tree), given.sum().to_numpy()
    pair = order[:-1], order[1:]
    # Between two treatments, this is the share of their admissions that had only one.
    heights = rule.rough(squareform(cophenet(tree))[pair], np.maximum(*users[[*pair]]))
    return pd.DataFrame(
        {"treatment": given.columns[order], "treatment_joins_next": np.append(heights, np.nan)}
    )
