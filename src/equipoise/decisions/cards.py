"""A card for each region: its rule in clinical units, and the audit's verdict."""

import numpy as np
import pandas as pd

from equipoise.decisions.rules import describe_rule, find_rule, meets
from equipoise.decisions.settings import AuditSettings
from equipoise.decisions.verdicts import Group, judge

_RULE_SAMPLE = 5000  # hours inside the region, and as many outside


def describe_region(
    states: pd.DataFrame,
    hours: pd.DataFrame,
    group: Group,
    scores: pd.DataFrame,
    audit: AuditSettings,
    max_conditions: int,
    seed: int,
) -> dict[str, object]:
    rule = _rule(states, hours, group, max_conditions, np.random.default_rng(seed))
    return rule | judge(hours[group.members], scores, audit)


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
    # Rounded, since a fraction's further digits spell out its counts.
    return {
        "rule": describe_rule(rule),
        "rule_precision": inside[met].mean().round(2) if met.any() else np.nan,
        "rule_recall": met[inside].mean().round(2) if inside.any() else np.nan,
        "_held_out_patients": hours["person"].iloc[tested[inside]].nunique(),
    }
