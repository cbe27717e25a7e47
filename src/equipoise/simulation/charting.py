"""The measurements and treatments that a course leaves in the records."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from equipoise.model import Bools, Floats, Ints
from equipoise.simulation.course import Course
from equipoise.simulation.signs import Signs, acid_base, blood_pressures
from equipoise.simulation.tables import event_rows, measurement_rows, on_clock


class Panel(NamedTuple):
    signs: tuple[str, ...]
    delay: tuple[int, int] = (2, 25)
    """Minutes until the result is known."""
    on_admission: bool = True


_VITALS = ("heart_rate", "resp_rate", "spo2", "pulse_pressure")
_SALTS = ("sodium", "potassium", "chloride", "bicarbonate", "calcium", "magnesium", "phosphate")
PANELS = {
    **{name: Panel((name,)) for name in ("temperature", "gcs", "fio2", "weight", "glucose")},
    "urine": Panel(("urine",), on_admission=False),
    "gas": Panel(("pao2", "paco2", "bicarbonate"), (8, 30), on_admission=False),
    "chemistry": Panel((*_SALTS, "bun", "creatinine"), (40, 120)),
    "blood_count": Panel(("wbc", "hemoglobin", "platelets"), (25, 90)),
    "liver": Panel(("alt", "ast", "bilirubin", "albumin"), (50, 140), on_admission=False),
    "clotting": Panel(("inr", "ptt"), (35, 100), on_admission=False),
}


def chart_measurements(stays: pd.DataFrame, course: Course, rng: Generator) -> pd.DataFrame:
    states, events = course.states, course.events
    signs = Signs(len(stays), rng)
    drawn = ~np.isnan(events.lactate_value)
    lactate = measurement_rows(
        stays,
        states.stay[drawn],
        (states.hour + events.lactate_taken / 60)[drawn],
        (states.hour + events.lactate_charted / 60)[drawn],
        {"lactate": events.lactate_value[drawn]},
    )
    rows = [_vital_signs(stays, course, signs, rng), lactate, *_panels(stays, course, signs, rng)]
    return pd.concat(rows, ignore_index=True)


def chart_treatments(stays: pd.DataFrame, course: Course, rng: Generator) -> pd.DataFrame:
    """A row for each rate of norepinephrine, and for each bolus."""
    stay, events = course.states.stay, course.events
    time = on_clock(stays, stay, course.states.hour + events.minute / 60)
    # Every stay ends at rate 0, so a running rate's next change is in the same stay.
    changes = np.flatnonzero(np.diff(events.rate, prepend=0))
    running = events.rate[changes[:-1]] > 0
    first, last = changes[:-1][running], changes[1:][running]
    infusions = event_rows(
        stays,
        stay[first],
        treatment="norepinephrine",
        start=time[first],
        end=time[last],
        dose=events.rate[first],
        unit="mcg/kg/min",
    )
    boluses = event_rows(
        stays,
        stay[events.bolus],
        treatment="fluid_bolus",
        start=time[events.bolus],
        end=(time[events.bolus] + 0.25).round(4),
        dose=rng.choice([250.0, 500.0, 1000.0], events.bolus.sum(), p=[0.2, 0.55, 0.25]),
        unit="mL",
    )
    return pd.concat([infusions, boluses], ignore_index=True).assign(route="IV")


def chart_routine_vitals(stays: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Rounds about every 5 hours, for stays without an acute illness."""
    length = (stays["discharged"] - stays["admitted"]).to_numpy()
    stay, hour = np.nonzero(np.arange(length.max()) < length[:, None])
    kept = (hour == 0) | (rng.random(len(hour)) < 0.2)
    stay, taken = stay[kept], hour[kept] + rng.integers(0, 25, kept.sum()) / 60
    values = Signs(len(stays), rng).draw((*_VITALS, "temperature"), stay, taken)
    mean = rng.uniform(79, 93, len(stays))[stay] + rng.normal(0, 3.5, len(stay))
    values |= blood_pressures(mean.round(), values.pop("pulse_pressure"))
    return measurement_rows(stays, stay, taken, taken + 0.2, values)


def _vital_signs(stays: pd.DataFrame, course: Course, signs: Signs, rng: Generator) -> pd.DataFrame:
    states, events = course.states, course.events
    row, half = np.nonzero(~np.isnan(events.map_value))
    stay, hour = states.stay[row], states.hour[row]
    taken = hour + events.map_taken[row, half] / 60
    values = signs.draw(_VITALS, stay, taken, states.stress[row])
    pressures = blood_pressures(events.map_value[row, half], values.pop("pulse_pressure"))
    by_line = _has_line(stays, course, rng)[row]
    values |= pressures
    values |= {f"{name}_arterial": np.where(by_line, v, np.nan) for name, v in pressures.items()}
    return measurement_rows(stays, stay, taken, hour + events.map_charted[row, half] / 60, values)


def _has_line(stays: pd.DataFrame, course: Course, rng: Generator) -> Bools:
    states, profile = course.states, course.profile
    from_surgery = (stays["admission_type"] == "elective").to_numpy()[states.stay]
    chance = profile.arterial_line.chance(states.stress)
    chance = np.where(from_surgery & (states.hour == 0), profile.line_if_elective, chance)
    placed = pd.Series(rng.random(len(chance)) < chance)
    has_line: Bools = placed.groupby(states.stay).cummax().to_numpy()
    return has_line


def _panels(
    stays: pd.DataFrame, course: Course, signs: Signs, rng: Generator
) -> Iterator[pd.DataFrame]:
    states = course.states
    for name, panel in PANELS.items():
        chance = course.profile.panels[name].chance(states.stress)
        chance = np.where(panel.on_admission & (states.hour == 0), 0.85, chance)
        row = np.flatnonzero(rng.random(len(chance)) < chance)
        stay, taken = states.stay[row], states.hour[row] + rng.integers(0, 60, len(row)) / 60
        body = states.stress[row], states.injury[row], states.lactate[row]
        values = signs.draw(panel.signs, stay, taken, *body)
        if name == "gas":
            values |= acid_base(values.pop("bicarbonate"), values["paco2"])
        elif name == "blood_count":
            values["hematocrit"] = (values["hemoglobin"] * rng.normal(3, 0.06, len(row))).round(1)
        elif name == "urine":
            values["urine"] = (values["urine"] * _hours_collected(stay, taken)).round()
        known = taken + rng.integers(*panel.delay, len(row)) / 60
        yield measurement_rows(stays, stay, taken, known, values)


def _hours_collected(stay: Ints, taken: Floats) -> Floats:
    """An entry holds the urine since the one before, and of 8 hours at most."""
    first = np.diff(stay, prepend=-1) > 0
    return np.minimum(np.where(first, taken, np.diff(taken, prepend=0)), 8)
