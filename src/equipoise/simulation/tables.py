"""The plain tables of one hospital, in memory and on disk."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from equipoise.model import Floats, Ints
from equipoise.sources.sites import SIMULATED_MARKER

_MEASUREMENTS = pa.schema(
    {
        "stay_id": pa.string(),
        "time": pa.float64(),
        "concept": pa.string(),
        "value": pa.float64(),
        "available": pa.float64(),
    }
)


@dataclass(frozen=True)
class PlainTables:
    stays: pd.DataFrame
    measurements: pd.DataFrame
    treatments: pd.DataFrame
    diagnoses: pd.DataFrame

    @classmethod
    def concat(cls, parts: Iterable[Self]) -> Self:
        tables = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(pd.concat(frames, ignore_index=True) for frames in tables))

    def of_stays(self, stay_ids: pd.Series) -> "PlainTables":
        kept = (table[table["stay_id"].isin(stay_ids)] for table in vars(self).values())
        return PlainTables(*(table.reset_index(drop=True) for table in kept))


def write_site(folder: Path, parts: Iterable[PlainTables]) -> None:
    """Write one site, marked as simulated, holding only one part in memory at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SIMULATED_MARKER).write_text("Simulated by Equipoise. No row is a real patient.\n")
    with pq.ParquetWriter(folder / "measurements.parquet", _MEASUREMENTS) as writer:
        for number, part in enumerate(parts):
            writer.write_table(pa.Table.from_pandas(part.measurements, _MEASUREMENTS))
            for name in ("stays", "treatments", "diagnoses"):
                getattr(part, name).to_csv(
                    folder / f"{name}.csv",
                    mode="a" if number else "w",
                    header=not number,
                    index=False,
                )


def on_clock(stays: pd.DataFrame, stay: Ints, hours: Floats) -> Floats:
    """Hours since admission as times on the patient's clock. `stay` is a row of `stays`."""
    times: Floats = np.round(stays["admitted"].to_numpy()[stay] + hours, 4)
    return times


def event_rows(stays: pd.DataFrame, stay: Ints, **columns: object) -> pd.DataFrame:
    return pd.DataFrame({"stay_id": stays["stay_id"].array.take(stay), **columns})


def measurement_rows(
    stays: pd.DataFrame, stay: Ints, taken: Floats, known: Floats, values: Mapping[str, Floats]
) -> pd.DataFrame:
    """Long rows for concepts that are measured together. NaN means not measured."""
    time, available = on_clock(stays, stay, taken), on_clock(stays, stay, known)
    matrix = np.stack(list(values.values()))
    concept, row = np.nonzero(~np.isnan(matrix) & (time < stays["discharged"].to_numpy()[stay]))
    return event_rows(
        stays,
        stay[row],
        time=time[row],
        concept=pd.array(list(values), dtype="str").take(concept),
        value=matrix[concept, row],
        available=available[row],
    )
