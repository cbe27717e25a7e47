"""A short rule in clinical units that picks out a set of hours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from equipoise.model import Bools, Floats
from equipoise.representation.labels import label
from equipoise.sources.dictionary import in_sentence

_QUANTILES = np.r_[0.005, 0.01, 0.02, np.arange(0.05, 1, 0.05), 0.98, 0.99, 0.995]
_WORTH_A_CONDITION = 0.02  # gain in F1
_WORTH_A_LIMIT = 0.005


@dataclass(frozen=True)
class Condition:
    """`low <= value <= high`. A value that was never measured meets it only if `or_missing`."""

    feature: str
    low: float
    high: float
    or_missing: bool = False

    def holds(self, states: pd.DataFrame) -> Bools:
        values = states[self.feature].to_numpy(np.float32)
        inside = (values >= np.float32(self.low)) & (values <= np.float32(self.high))
        return np.asarray(inside | (np.isnan(values) & self.or_missing))

    def __str__(self) -> str:
        name, unit, absent = label(self.feature)
        if self.low > self.high:
            return f"{name} not measured"
        if np.isinf([self.low, self.high]).all():
            return f"{name} measured"
        if absent is not None:
            text = name if self.low > 0 else absent
        elif np.isinf(self.low):
            text = f"{name} at most {self.high:g} {unit}"
        elif np.isinf(self.high):
            text = f"{name} at least {self.low:g} {unit}"
        elif self.low == self.high:
            text = f"{name} {self.low:g} {unit}"
        else:
            text = f"{name} {self.low:g} to {self.high:g} {unit}"
        return text.strip() + " (or unknown)" * self.or_missing


def find_rule(states: pd.DataFrame, inside: Bools, weights: Floats, size: int) -> list[Condition]:
    """Add conditions while they raise the weighted F1 score, and retune the earlier ones."""
    rule: list[Condition] = []
    score = float(_f1(weights @ inside, weights.sum(), weights @ inside))
    while len(rule) < size:
        unused = states.columns.drop([condition.feature for condition in rule])
        options = [_best_condition(states, inside, weights, rule, name) for name in unused]
        gained, condition = max(options, key=lambda option: option[0], default=(0, None))
        if condition is None or gained < score + _WORTH_A_CONDITION:
            break
        rule.append(condition)
        for place, earlier in enumerate(rule):
            others = rule[:place] + rule[place + 1 :]
            score, rule[place] = _best_condition(states, inside, weights, others, earlier.feature)
    return rule


def meets(rule: Sequence[Condition], states: pd.DataFrame) -> Bools:
    met = np.ones(len(states), bool)
    for condition in rule:
        met &= condition.holds(states)
    return met


def describe_rule(rule: Sequence[Condition]) -> str:
    parts = [in_sentence(str(condition)) for condition in rule]
    return " and ".join(parts) or "no short rule sets these hours apart"


def _best_condition(
    states: pd.DataFrame, inside: Bools, weights: Floats, others: list[Condition], feature: str
) -> tuple[float, Condition]:
    column, kept = states[feature].to_numpy(np.float32), meets(others, states)
    limits = _round_limits(column[inside]).astype(np.float32)
    lows = highs = np.r_[-np.inf, limits, np.inf]
    values, missing = column[kept], np.isnan(column[kept])
    order = np.argsort(values)[: np.count_nonzero(~missing)]
    first = np.asarray(np.searchsorted(values[order], lows))
    stop = np.asarray(np.searchsorted(values[order], highs, side="right"))

    def selected(mass: Floats) -> Floats:
        """By whether missing values count, low limit and high limit."""
        totals = np.r_[0, np.cumsum(mass[order])]
        between = np.maximum(totals[stop] - totals[first, None], 0)
        return np.stack([between, between + mass[missing].sum()])

    scores = _f1(selected((weights * inside)[kept]), selected(weights[kept]), weights @ inside)
    # Of nearly equal conditions, the one with fewer parts is easier to read.
    parts = np.isfinite(lows)[:, None] * 1 + np.isfinite(highs) + np.arange(2)[:, None, None]
    best = np.unravel_index(np.argmax(scores - _WORTH_A_LIMIT * parts), scores.shape)
    condition = Condition(feature, float(lows[best[1]]), float(highs[best[2]]), bool(best[0]))
    if stop[best[2]] <= first[best[1]]:
        condition = replace(condition, low=np.inf, high=-np.inf)
    return float(scores[best]), condition


def _round_limits(values: Floats) -> Floats:
    """Quantiles, rounded to as few digits as their spread allows."""
    values = values[~np.isnan(values)].astype(float)
    if not len(values):
        return values
    limits = np.quantile(values, _QUANTILES, method="nearest")
    spread = np.ptp(np.quantile(values, [0.1, 0.9])) or np.abs(limits).max() or 1
    digits = -int(np.floor(np.log10(spread / 4)))
    whole = np.abs(limits).max() >= 10
    return np.unique(limits.round(min(digits, 0) if whole and spread > 2 else digits))


def _f1(hits: Floats | float, selected: Floats | float, wanted: Floats | float) -> Floats:
    return np.asarray(2 * np.divide(hits, np.add(selected, wanted)))
