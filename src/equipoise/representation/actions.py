"""Which hours are studied, and what clinicians did in the window that opens at each."""

import numpy as np
import pandas as pd

from equipoise.cohorts.flow import Flow
from equipoise.errors import TooFewDataError
from equipoise.features.episodes import TreatmentRecords, hours_after
from equipoise.features.treatment_history import TreatmentHistory
from equipoise.representation.settings import ActionRule
from equipoise.representation.states import KEYS

FIRST_START, RESTART, STOP = DECISIONS = ("first start", "restart", "stop")
ALL_HOURS = "all hours"
_OF_STAY = ["stay", "site", "person", "held_out", "validation"]
_LIMITS = ["first_hour", "observed_until", "follow_up"]


def label_actions(
    states: pd.DataFrame,
    cohort: pd.DataFrame,
    treatment: TreatmentRecords,
    rule: ActionRule,
    window: int,
    gap: float,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The studied hours, and a flow table of the hours that were left out.

    `row` is the hour's place in `states`. `action` is 1 for treating (a start, or no stop) and 0
    for not treating; `changed` marks starts and stops, which came `delay` hours into the window.
    """
    hours = states[KEYS].assign(row=np.arange(len(states)))
    hours = hours.merge(cohort[[*_OF_STAY, *_LIMITS]].astype({"site": "category"}), on="stay")
    stays, times = hours["stay"].to_numpy(), hours["hour"].to_numpy(float)
    history = TreatmentHistory(treatment.records, gap)
    off = history.hours_off(stays, times)
    # The paper sets each hour against the last. A stop would never show in a running infusion.
    treated = off == 0 if rule == "change" else off < 1
    until_start = hours_after(history.next_start(stays, times), hours["hour"])
    until_stop = hours_after(history.episode_end(stays, times), hours["hour"])
    if rule == "change":
        delay = np.where(treated, until_stop, until_start)
    else:
        runs_on = history.hours_given(stays, times + window, window) > 0
        delay = np.where(treated, np.where(runs_on, np.inf, 0), until_start)
    changed = delay < window
    hours = hours.assign(
        treated=treated,
        decision=pd.Categorical.from_codes(np.where(treated, 2, np.isfinite(off)), DECISIONS),
        action=(treated != changed).astype(np.int8),
        changed=changed,
        delay=np.where(changed, delay, np.nan),
        paused=~treated & (off < gap),
    )

    flow = Flow(hours, "Hours of the cohort's trajectories")
    hours = flow.exclude(hours["hour"] < hours["first_hour"], "Before entry")
    if rule == "change":
        hours = flow.exclude(
            hours["paused"], f"Less than {gap:g} h after the treatment ran: a pause or a stop"
        )
    # Left out whatever happened in them: keeping only those with an action would inflate it.
    closes = hours["hour"] + window
    confirmed = closes + hours["treated"] * (gap if rule == "change" else 0)
    hours = flow.exclude(
        (closes > hours["observed_until"]) | (confirmed > hours["follow_up"]),
        "Observation ends before the action can be known",
    )
    if hours.empty:
        raise TooFewDataError("The cohort has 0 hours whose whole action window was observed.")
    return hours.drop(columns=[*_LIMITS, "paused"]).reset_index(drop=True), flow.table()


def status_name(code: int, by_status: bool) -> str:
    """The question that a stratum of hours poses."""
    return ("starting", "stopping")[code] if by_status else "treating"
