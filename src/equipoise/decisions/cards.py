"""A card for each region: its rule, its size, what was done there, and the audit's verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from equipoise.decisions.rules import describe_rule, find_rule, meets
from equipoise.decisions.settings import AuditSettings
from equipoise.decisions.verdicts import Group, groups_of, judge
from equipoise.representation.actions import FIRST_START, status_name
from equipoise.representation.estimates import share_of

_RULE_SAMPLE = 5000  # hours inside the region, and as many outside


@dataclass(frozen=True)
class Cards:
    cards: pd.DataFrame
    """One row per region, and one without a `region` for all decision points of each decision."""
    sites: pd.DataFrame
    """The share treated on each card, by site."""


def describe_regions(
    states: pd.DataFrame,
    hours: pd.DataFrame,
    points: pd.DataFrame,
    regions: pd.DataFrame,
    scores: pd.DataFrame,
    audit: AuditSettings,
    max_conditions: int,
    seed: int,
) -> Cards:
    cards, sites = [], []
    for group in groups_of(hours, points, regions):
        own = hours[group.members]
        name = {"decision": status_name(group.treated, True), "region": group.region}
        cards.append(
            name
            | _rule(states, hours, group, max_conditions, np.random.default_rng(seed))
            | share_of(own["action"], own["patient"])
            | {"first_start_share": (own["decision"] == FIRST_START).mean()}
            | {"first_start_patients": _rarer(own)}
            | judge(own, scores, audit)
        )
        sites += [
            name | {"site": site} | share_of(there["action"], there["patient"])
            for site, there in own.groupby("site")
        ]
    tables = (pd.DataFrame(rows, columns=None if rows else ["region"]) for rows in (cards, sites))
    return Cards(*(table.astype({"region": "Int64"}) for table in tables))


def _rarer(own: pd.DataFrame) -> float:
    return share_of(own["decision"] == FIRST_START, own["patient"])["rarer_patients"]


def _rule(
    states: pd.DataFrame, hours: pd.DataFrame, group: Group, size: int, rng: np.random.Generator
) -> dict[str, object]:
    """Found on training hours of the same treatment status, and checked on held-out ones."""
    comparable = hours["treated"].to_numpy() == group.treated
    held_out, rows = hours["held_out"].to_numpy(), hours["row"].to_numpy()
    sides = [np.flatnonzero(comparable & ~held_out & (group.members == side)) for side in (1, 0)]
    samples = [rng.permutation(side)[:_RULE_SAMPLE] for side in sides]
    stands_for = [len(side) / max(len(few), 1) for side, few in zip(sides, samples, strict=True)]
    sample = np.concatenate(samples)
    rule = []
    if len(samples[0]):
        weights = np.repeat(stands_for, [len(few) for few in samples])
        candidates = states.iloc[rows[sample]].drop(columns=["stay", "treated"])
        rule = find_rule(candidates, group.members[sample], weights, size)

    tested = np.flatnonzero(comparable & held_out)
    met = meets(rule, states[[condition.feature for condition in rule]].iloc[rows[tested]])
    inside = group.members[tested]
    return {
        "rule": describe_rule(rule),
        "rule_precision": inside[met].mean() if met.any() else np.nan,
        "rule_recall": met[inside].mean() if inside.any() else np.nan,
        "held_out_patients": hours["patient"].iloc[tested[inside]].nunique(),
    }
