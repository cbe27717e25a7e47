"""APACHE II from the first 24 hours, without the points for chronic health.

After Knaus et al., "APACHE II: a severity of disease classification system". Whatever was not
measured scores 0, and creatinine is not doubled, since acute renal failure is not recorded.
"""

import ibis
import numpy as np
import pandas as pd

from equipoise.features.timeline import History, histories
from equipoise.model import Floats

FIRST_DAY = 24.0

# Each concept's lower band limits, and the points below, between and above them.
_BANDS = {
    "temperature": ((30, 32, 34, 36, 38.5, 39, 41), (4, 3, 2, 1, 0, 1, 3, 4)),
    "map": ((50, 70, 110, 130, 160), (4, 2, 0, 2, 3, 4)),
    "heart_rate": ((40, 55, 70, 110, 140, 180), (4, 3, 2, 0, 2, 3, 4)),
    "resp_rate": ((6, 10, 12, 25, 35, 50), (4, 2, 1, 0, 1, 3, 4)),
    "ph": ((7.15, 7.25, 7.33, 7.5, 7.6, 7.7), (4, 3, 2, 0, 1, 3, 4)),
    "bicarbonate": ((15, 18, 22, 32, 41, 52), (4, 3, 2, 0, 1, 3, 4)),
    "sodium": ((111, 120, 130, 150, 155, 160, 180), (4, 3, 2, 0, 1, 2, 3, 4)),
    "potassium": ((2.5, 3, 3.5, 5.5, 6, 7), (4, 2, 1, 0, 1, 3, 4)),
    "creatinine": ((0.6, 1.5, 2, 3.5), (2, 0, 2, 3, 4)),
    "hematocrit": ((20, 30, 46, 50, 60), (4, 2, 0, 1, 2, 4)),
    "wbc": ((1, 3, 15, 20, 40), (4, 2, 0, 1, 2, 4)),
    "pao2": ((55, 61, 71), (4, 3, 1, 0)),
    "gradient": ((200, 350, 500), (0, 2, 3, 4)),
    "age": ((45, 55, 65, 75), (0, 2, 3, 5, 6)),
}
_MEASURED = [*(name for name in _BANDS if name not in ("gradient", "age")), "gcs", "fio2", "paco2"]
# Without these a low score says that little was measured, not that the patient was well.
_ESSENTIAL = ("heart_rate", "map", "resp_rate", "temperature", "gcs")


def apache_ii(stays: pd.DataFrame, measurements: ibis.Table) -> pd.Series:
    """The score of each stay (`stay, admitted, age`); NaN without vital signs and a GCS."""
    keys, end = stays["stay"].to_numpy(), np.full(len(stays), FIRST_DAY)
    known = dict(histories(measurements, stays, _MEASURED))
    lowest, highest = (
        {name: history.window(keys, end, FIRST_DAY, side) for name, history in known.items()}
        for side in ("min", "max")
    )
    points = {
        name: np.fmax(_points(name, lowest[name]), _points(name, highest[name]))
        for name in _BANDS
        if name in known and name != "pao2"
    }
    bicarbonate = points.pop("bicarbonate")  # stands in where there is no blood gas
    points["ph"] = np.where(np.isnan(points["ph"]), bicarbonate, points["ph"])
    points["oxygenation"] = _oxygenation(known).reindex(keys).to_numpy()
    points["gcs"] = 15 - lowest["gcs"]
    points["age"] = _points("age", stays["age"].to_numpy(float))
    complete = np.isfinite([points[name] for name in (*_ESSENTIAL, "age")]).all(axis=0)
    total = np.nansum(list(points.values()), axis=0)
    return pd.Series(np.where(complete, total, np.nan), stays.index, name="apache_ii")


def _points(name: str, values: Floats) -> Floats:
    limits, points = _BANDS[name]
    # Rounded, so that a converted 38.499999 is the 38.5 that was charted.
    return np.where(np.isnan(values), np.nan, np.take(points, np.digitize(values.round(4), limits)))


def _oxygenation(known: dict[str, History]) -> pd.Series:
    """Each stay's worst blood gas: the A-a gradient at an FiO2 of 0.5 or more, otherwise PaO2."""
    gases = known["pao2"].results()
    gases = gases[gases["available"].between(0, FIRST_DAY, inclusive="left")]
    keys, just_after = gases["key"].to_numpy(), gases["available"].to_numpy() + 1 / 3600
    fio2, paco2 = (known[name].latest(keys, just_after) for name in ("fio2", "paco2"))
    pao2 = gases["value"].to_numpy()
    gradient = 713 * fio2 - np.nan_to_num(paco2, nan=40.0) / 0.8 - pao2
    points = np.where(fio2 >= 0.5, _points("gradient", gradient), _points("pao2", pao2))
    return pd.Series(points, dtype=float).groupby(keys).max()
