"""The groups' names and sizes. The groups of one level add up to those of a coarser one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from equipoise.disclosure.summary import Shared, Sum, Summary, Table
from equipoise.regimens.levels import Levels
from equipoise.regimens.tree import Tree

GROUP = ["level", "group"]


def summarise_sizes(tree: Tree, levels: Levels) -> Summary:
    rows = levels.groups[[*GROUP, "label", "admissions", "patients", "stability", "modelled"]]
    rows = with_lineage(rows, levels).assign(
        share=rows["admissions"] / len(tree.leaf_of), _named=rows["patients"]
    )
    groups = Table("groups", rows, {"patients": ["admissions", "share"], "_named": ["label"]})
    order = pd.concat(tree.branches(k).assign(level=k) for k in sorted(levels.members)[::-1])
    facts = {name: getattr(levels, name) for name in ("chosen", "recommended", "elbow")}
    order = order[GROUP].reset_index(drop=True)
    return across_levels(groups, ["admissions", "patients"]) + Summary(
        [Table("tree_order", order)],
        facts=facts,
        evident=[groups.cells("admissions", where=rows["admissions"] == rows["patients"])],
    )


def with_lineage(rows: pd.DataFrame, levels: Levels) -> pd.DataFrame:
    """Adds `chosen`, and the group that each `joins` at the next `coarser` level."""
    links = [
        (level, group, coarser, levels.members[coarser][first])
        for coarser, level in pairwise(sorted(levels.members))
        for group, first in zip(*np.unique(levels.members[level], return_index=True), strict=True)
    ]
    lineage = pd.DataFrame(links, columns=[*GROUP, "coarser", "joins"], dtype="Int64")
    rows = rows.merge(lineage.astype(dict.fromkeys(GROUP, "int64")), how="left")
    return rows.assign(chosen=rows["level"] == levels.chosen)


def across_levels(table: Table, counts: Sequence[str], by: Sequence[str] = ()) -> Summary:
    """For `counts` that add up over the groups of a table `with_lineage`.

    The other levels give way to the chosen one. A missing name or test shows which groups have
    too few patients.
    """
    rows = table.rows
    parts = table.cells(
        counts, by, rows["joins"].notna(), level=rows["coarser"], group=rows["joins"]
    )
    return Summary(
        [table],
        [
            Sum([table.cells(counts, ["level", *by])]),
            Sum([parts], table.cells(counts, [*GROUP, *by])),
        ],
        exact=[table.cells(counts, where=rows["chosen"])],
        evident=[table.cells("patients")],
    )


def is_unsized(rows: pd.DataFrame, sizes: Shared) -> pd.Series:
    """Whether the size of each row's group is blank."""
    found = rows[GROUP].merge(sizes["groups"], how="left")
    return found["admissions"].isna().set_axis(rows.index)
