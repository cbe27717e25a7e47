"""Whether the variation in a region is a rule, unexplained, or too thinly observed to tell."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from equipoise.decisions.settings import AuditSettings
from equipoise.model import Bools
from equipoise.representation.estimates import AUROC, ranking_of
from equipoise.stats.estimate import estimate_columns

UNEXPLAINED, RULE, UNSETTLED = "unexplained variation", "follows a rule", "not settled"


class Group(NamedTuple):
    """A region, or all decision points of one treatment status (`region` is None)."""

    region: int | None
    treated: bool
    members: Bools


def groups_of(hours: pd.DataFrame, points: pd.DataFrame, regions: pd.DataFrame) -> Iterator[Group]:
    """A region that holds both statuses, which only a shared kernel allows, is cut in two."""
    for treated in (False, True):
        disputed = points["is_decision_point"] & (hours["treated"] == treated)
        if disputed.any():
            yield Group(None, treated, disputed.to_numpy())
        for number in sorted(regions.loc[disputed, "region"].dropna().unique()):
            inside = disputed & (regions["region"] == number).fillna(False)
            yield Group(int(number), treated, inside.to_numpy(bool))


def judge(hours: pd.DataFrame, scores: pd.DataFrame, settings: AuditSettings) -> dict[str, object]:
    """The verdict on some hours, with both classifiers' AUROC on those that are held out.

    One classifier that finds a rule is enough, and both must fail for unexplained variation.
    """
    scores = scores.loc[hours.index].dropna()
    tested = hours.loc[scores.index]
    state, hindsight = (
        ranking_of(scores[name], tested["changed"], tested["person"]) for name in scores
    )
    verdict = UNSETTLED
    if state["_rarer_patients"] >= settings.min_patients:
        if max(state["auroc"], hindsight["auroc"]) >= settings.rule_auroc:
            verdict = RULE
        elif max(state["high"], hindsight["high"]) < settings.rule_auroc:
            verdict = UNEXPLAINED
    return {
        "verdict": verdict,
        "_tested_rarer_patients": state["_rarer_patients"],
        **estimate_columns("state_auroc", *(state[key] for key in AUROC)),
        **estimate_columns("hindsight_auroc", *(hindsight[key] for key in AUROC)),
    }
