"""What differs between the hospitals: who is admitted, and what is measured when."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from equipoise.model import Floats


class Habit(NamedTuple):
    """The chance of a measurement in an hour, for a patient who looks well and one who does not."""

    calm: float
    worried: float

    def chance(self, stress: Floats) -> Floats:
        worry: Floats = np.clip((stress - 0.1) / 0.4, 0, 1)
        return self.calm + (self.worried - self.calm) * worry


@dataclass(frozen=True)
class Profile:
    key: str
    setting: str
    arrival: tuple[float, ...]
    """Shares of the stays that begin in each `physiology.Phase`."""
    relapse: float
    """A stable patient's risk of becoming unstable, relative to an ICU's."""
    eagerness: float
    """The hourly chance of acting in a state in which clinicians differ."""
    lymphoma_share: float
    vitals: tuple[Habit, Habit]
    """For the first and the second half of each hour."""
    lactate: Habit
    arterial_line: Habit
    line_if_elective: float
    panels: Mapping[str, Habit]

    @property
    def name(self) -> str:
        return f"simulated_{self.key}"


# Worry brings more rounds of vital signs, bedside checks and a blood count.
WARD = Profile(
    key="ward",
    setting="ward",
    arrival=(0.82, 0.023, 0.003, 0.002, 0.002, 0, 0, 0.15),
    relapse=0.1,
    eagerness=0.15,
    lymphoma_share=0.7,
    vitals=(Habit(0.22, 0.7), Habit(0, 0)),
    lactate=Habit(0.003, 0.1),
    arterial_line=Habit(0, 0),
    line_if_elective=0,
    panels={
        "temperature": Habit(0.18, 0.18),
        "gcs": Habit(0.08, 0.03),
        "fio2": Habit(0.02, 0.3),
        "urine": Habit(0.06, 0.06),
        "weight": Habit(0.01, 0.12),
        "glucose": Habit(0.03, 0.3),
        "gas": Habit(0.002, 0.004),
        "chemistry": Habit(0.05, 0.02),
        "blood_count": Habit(0.025, 0.12),
        "liver": Habit(0.015, 0.005),
        "clotting": Habit(0.02, 0.005),
    },
)

# Worry brings an arterial line, gases, lactate and clotting tests, and routine checks lapse.
ICU_A = Profile(
    key="icu_a",
    setting="icu",
    arrival=(0.37, 0.15, 0.11, 0.09, 0.11, 0, 0, 0.17),
    relapse=1.0,
    eagerness=0.19,
    lymphoma_share=0.15,
    vitals=(Habit(0.97, 0.97), Habit(0.8, 0.95)),
    lactate=Habit(0.03, 0.3),
    arterial_line=Habit(0.001, 0.08),
    line_if_elective=0.05,
    panels={
        "temperature": Habit(0.35, 0.15),
        "gcs": Habit(0.3, 0.1),
        "fio2": Habit(0.08, 0.3),
        "urine": Habit(0.4, 0.8),
        "weight": Habit(0.04, 0.01),
        "glucose": Habit(0.2, 0.06),
        "gas": Habit(0.02, 0.25),
        "chemistry": Habit(0.08, 0.05),
        "blood_count": Habit(0.07, 0.04),
        "liver": Habit(0.025, 0.01),
        "clotting": Habit(0.02, 0.14),
    },
)

# Lines and gases belong to the routine after surgery. Worry brings venous bloods and checks.
ICU_B = Profile(
    key="icu_b",
    setting="icu",
    arrival=(0.39, 0.14, 0.12, 0.08, 0.1, 0, 0, 0.17),
    relapse=1.0,
    eagerness=0.16,
    lymphoma_share=0.15,
    vitals=(Habit(0.97, 0.97), Habit(0.3, 0.3)),
    lactate=Habit(0.17, 0.17),
    arterial_line=Habit(0.002, 0.002),
    line_if_elective=0.85,
    panels={
        "temperature": Habit(0.2, 0.6),
        "gcs": Habit(0.1, 0.5),
        "fio2": Habit(0.25, 0.08),
        "urine": Habit(0.65, 0.4),
        "weight": Habit(0.02, 0.02),
        "glucose": Habit(0.1, 0.1),
        "gas": Habit(0.12, 0.04),
        "chemistry": Habit(0.04, 0.2),
        "blood_count": Habit(0.05, 0.05),
        "liver": Habit(0.01, 0.13),
        "clotting": Habit(0.06, 0.02),
    },
)

PROFILES = (WARD, ICU_A, ICU_B)
