"""How vital signs and labs follow the illness. This is the same in every hospital."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from equipoise.model import Floats, Ints


class Sign(NamedTuple):
    """All but `usual` and the limits are changes in the value's logarithm."""

    usual: float
    between: float
    """Standard deviation between stays."""
    within: float
    stress: float = 0
    injury: float = 0
    lactate: float = 0
    """For each mmol/L above normal."""
    decimals: int = 0
    low: float = 0
    high: float = np.inf


SIGNS = {
    "heart_rate": Sign(80, 0.12, 0.06, stress=0.25, high=190),
    "resp_rate": Sign(17, 0.13, 0.12, stress=0.28, high=55),
    "spo2": Sign(97.3, 0.013, 0.011, stress=-0.02, high=100),
    "pulse_pressure": Sign(52, 0.16, 0.08, stress=-0.2),
    "temperature": Sign(36.9, 0.009, 0.007, stress=0.018, decimals=1),
    "gcs": Sign(15, 0.1, 0.04, stress=-0.16, injury=-0.12, low=3, high=15),
    "fio2": Sign(0.27, 0.28, 0.08, stress=0.4, decimals=2, low=0.21, high=1),
    "urine": Sign(80, 0.3, 0.35, stress=-0.7, injury=-0.4),
    "weight": Sign(79, 0.2, 0.005, injury=0.03, decimals=1, low=36),
    "glucose": Sign(122, 0.2, 0.14, stress=0.17),
    "pao2": Sign(98, 0.18, 0.14, stress=-0.15),
    "paco2": Sign(40, 0.11, 0.05, stress=-0.05, lactate=-0.02),
    "bicarbonate": Sign(24.5, 0.09, 0.04, injury=-0.06, lactate=-0.055),
    "sodium": Sign(139, 0.025, 0.01, injury=-0.006),
    "potassium": Sign(4.05, 0.09, 0.06, injury=0.1, decimals=1),
    "chloride": Sign(103, 0.04, 0.015, injury=0.02),
    "calcium": Sign(8.8, 0.06, 0.025, injury=-0.07, decimals=1),
    "magnesium": Sign(2, 0.11, 0.06, decimals=1),
    "phosphate": Sign(3.3, 0.2, 0.1, injury=0.25, decimals=1),
    "bun": Sign(18, 0.45, 0.07, injury=0.7, high=200),
    "creatinine": Sign(0.95, 0.38, 0.06, injury=0.75, decimals=2),
    "wbc": Sign(8.8, 0.33, 0.1, stress=0.4, decimals=1),
    "hemoglobin": Sign(11.4, 0.16, 0.035, injury=-0.1, decimals=1, high=19),
    "platelets": Sign(220, 0.36, 0.07, injury=-0.45),
    "alt": Sign(28, 0.6, 0.1, injury=0.8),
    "ast": Sign(32, 0.55, 0.1, injury=1.0),
    "bilirubin": Sign(0.7, 0.55, 0.1, injury=0.6, decimals=1, low=0.1),
    "albumin": Sign(3.5, 0.14, 0.04, injury=-0.22, decimals=1, high=5.5),
    "inr": Sign(1.15, 0.14, 0.04, injury=0.28, decimals=1, low=0.8),
    "ptt": Sign(31, 0.17, 0.07, injury=0.22, high=150),
}


class Signs:
    """Draws results for some stays. Each stay keeps its own level and slow swing of each sign."""

    def __init__(self, stays: int, rng: Generator) -> None:
        self._rng = rng
        self._levels = {name: rng.normal(size=stays).clip(-3, 3) for name in SIGNS}
        self._swings = {name: rng.uniform((0.1, 0), (0.6, 2 * np.pi), (stays, 2)) for name in SIGNS}

    def draw(
        self,
        names: Iterable[str],
        stay: Ints,
        hours: Floats,
        stress: Floats | float = 0,
        injury: Floats | float = 0,
        lactate: Floats | float = 1,
    ) -> dict[str, Floats]:
        values = {}
        for name in names:
            sign = SIGNS[name]
            speed, shift = self._swings[name][stay].T
            unrest = np.sin(speed * hours + shift) + 0.7 * self._rng.standard_normal(len(stay))
            change = sign.between * self._levels[name][stay] + sign.within * unrest
            change += sign.stress * stress + sign.injury * injury + sign.lactate * (lactate - 1)
            value = np.clip(sign.usual * np.exp(change), sign.low, sign.high)
            values[name] = value.round(sign.decimals)
        return values


def blood_pressures(mean: Floats, pulse_pressure: Floats) -> dict[str, Floats]:
    pulse = np.minimum(pulse_pressure, mean)
    return {"map": mean, "sbp": (mean + 2 * pulse / 3).round(), "dbp": (mean - pulse / 3).round()}


def acid_base(bicarbonate: Floats, paco2: Floats) -> dict[str, Floats]:
    """The Henderson-Hasselbalch and Van Slyke equations."""
    ph = 6.1 + np.log10(bicarbonate / (0.03 * paco2))
    base_excess = 0.93 * (bicarbonate - 24.4 + 14.8 * (ph - 7.4))
    return {"ph": ph.round(2), "base_excess": base_excess.round()}
