"""Can a strong classifier still predict the action at decision points?

A sharp rule looks like disagreement for two reasons. The kernel blurs its edge, which a classifier
on the same state undoes. And the pressure crosses the line only after the state has closed, which
takes hindsight: a classifier that sees the chart up to the moment of the start or stop. An hour
without one is given a moment as far into its window as someone else's, so that timing says nothing.
"""

from collections.abc import Iterator

import ibis
import numpy as np
import pandas as pd

from equipoise.features.timeline import histories
from equipoise.model import Bools, Floats, Ints
from equipoise.representation.settings import EntryRule, StateSettings
from equipoise.representation.states import state_concepts
from equipoise.sources.dictionary import concept

_MOST_TRAINED, _MOST_TESTED = 15_000, 50_000  # hours of each treatment status


def predict_actions(
    cohort: pd.DataFrame,
    measurements: ibis.Table,
    states: pd.DataFrame,
    hours: pd.DataFrame,
    raw_points: pd.DataFrame,
    lstm_points: pd.DataFrame,
    settings: StateSettings,
    entry: list[EntryRule],
    seed: int,
) -> pd.DataFrame:
    """The chance of a start or stop at held-out decision points: `from_state, with_hindsight`."""
    rng = np.random.default_rng(seed)
    disputed = (raw_points["is_decision_point"] | lstm_points["is_decision_point"]).to_numpy()
    scores = pd.DataFrame(np.nan, hours.index, ["from_state", "with_hindsight"])
    used = _choose_hours(hours, disputed, rng)
    if used.empty:
        return scores
    delay = _moments_of_choice(used, rng)
    now = states.drop(columns="stay").iloc[used["row"]].to_numpy(np.float32)
    later = states.drop(columns="stay").iloc[_later_rows(states, used, delay)].to_numpy(np.float32)
    moment = used["hour"].to_numpy() + delay
    readings = _readings(cohort, measurements, used["stay"].to_numpy(), moment, settings, entry)
    hindsight = np.column_stack([later, *readings])
    for own in used.groupby("treated").indices.values():
        tested = used["held_out"].to_numpy()[own]
        changed = used["changed"].to_numpy()[own]
        if tested.any() and len(set(changed[~tested])) == 2:
            for name, features in zip(scores, (now[own], hindsight[own]), strict=True):
                predicted = _boosted(features[~tested], changed[~tested], features[tested], seed)
                scores.loc[used.index[own[tested]], name] = predicted
    return scores


def _choose_hours(hours: pd.DataFrame, disputed: Bools, rng: np.random.Generator) -> pd.DataFrame:
    """Held-out decision points; for training, decision points first and then other hours."""
    contested = hours["treated"].isin(hours.loc[disputed, "treated"].unique())
    order = np.lexsort((rng.random(len(hours)), ~disputed))
    shuffled = hours.assign(disputed=disputed).iloc[order[contested.to_numpy()[order]]]
    trained = shuffled[~shuffled["held_out"]].groupby("treated").head(_MOST_TRAINED)
    tested = shuffled[shuffled["held_out"] & shuffled["disputed"]]
    return pd.concat([trained, tested.groupby("treated").head(_MOST_TESTED)]).sort_index()


def _moments_of_choice(used: pd.DataFrame, rng: np.random.Generator) -> Floats:
    """Hours into the window. Those without a change borrow from hours like them that had one."""
    delay: Floats = used["delay"].to_numpy(float, copy=True)
    for own in used.groupby(["treated", "disputed", "held_out"]).indices.values():
        unchanged = np.isnan(delay[own])
        real = delay[own[~unchanged]]
        delay[own[unchanged]] = rng.choice(real, unchanged.sum()) if len(real) else 0
    return delay


def _later_rows(states: pd.DataFrame, used: pd.DataFrame, delay: Floats) -> Ints:
    """The state of the last whole hour before the moment, or the trajectory's last."""
    last = np.searchsorted(states["stay"], used["stay"], side="right") - 1
    return np.asarray(np.minimum(used["row"].to_numpy() + delay.astype(int), last))


def _readings(
    cohort: pd.DataFrame,
    measurements: ibis.Table,
    stays: Ints,
    moment: Floats,
    settings: StateSettings,
    entry: list[EntryRule],
) -> Iterator[Floats]:
    """Single readings, which hourly means hide."""
    cohort = cohort[cohort["stay"].isin(stays)]
    names = state_concepts(settings, entry)
    for _, charted in histories(measurements, cohort, names):
        yield from (charted.latest(stays, time) for time in (np.floor(moment), moment))
    # At the bedside a vital sign is seen when it is taken, however late it is charted.
    at_bedside = measurements.mutate(available=measurements.time)
    watched = [concept(rule.concept).name for rule in entry] or names
    vitals = [name for name in dict.fromkeys(watched) if concept(name).kind == "vital"]
    for _, seen in histories(at_bedside, cohort, vitals) if vitals else ():
        yield seen.latest(stays, moment)
        yield from (seen.window(stays, moment, 1, statistic) for statistic in ("min", "max"))


def _boosted(features: Floats, changed: Bools, asked: Floats, seed: int) -> Floats:
    from sklearn.ensemble import HistGradientBoostingClassifier

    measured = ~np.isnan(features).all(axis=0)
    model = HistGradientBoostingClassifier(
        max_iter=80,
        max_leaf_nodes=8,
        l2_regularization=1.0,
        max_features=0.5,
        early_stopping=False,
        random_state=seed,
    ).fit(features[:, measured], changed)
    return np.asarray(model.predict_proba(asked[:, measured])[:, 1])
