"""How often each site measures each concept, overall and before an onset."""

from collections.abc import Sequence

import ibis
import numpy as np
import pandas as pd

from equipoise.features.timeline import histories
from equipoise.onset.models import Sample
from equipoise.onset.sampling import Design
from equipoise.onset.terms import Features, Term, measured_concepts
from equipoise.stats.estimate import count_patients

_BEFORE_ADMISSION = 24.0  # results this much earlier still belong to a stay


def measuring_habits(
    design: Design, features: Features, measurements: ibis.Table
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each concept's rate while at risk, and each indicator's share among cases and controls."""
    rates = measurement_rates(design.stays, features.terms, measurements)
    return rates, _indicator_shares(design, features)


def measurement_rates(
    stays: pd.DataFrame, terms: Sequence[Term], measurements: ibis.Table
) -> pd.DataFrame:
    """`site, concept, results_per_day, percent_of_stays, _patients`, up to each stay's end."""
    keys, end, site = stays["stay"].to_numpy(), stays["end"].to_numpy(), stays["site"]
    days = (stays["end"] / 24).groupby(site).sum()
    tables = []
    for name, history in histories(measurements, stays, measured_concepts(terms)):
        results = pd.Series(
            history.window(keys, end, end.max() + _BEFORE_ADMISSION, "count"), stays.index
        )
        table = {
            "concept": name,
            "results_per_day": results.groupby(site).sum() / days,
            "percent_of_stays": 100 * (results > 0).groupby(site).mean(),
            "_patients": stays["person"].where(results > 0).groupby(site).nunique(),
        }
        tables.append(pd.DataFrame(table).reset_index())
    columns = ["site", "concept", "results_per_day", "percent_of_stays", "_patients"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _indicator_shares(design: Design, features: Features) -> pd.DataFrame:
    main, found = design.main_rows(), []
    rows, x = design.rows[main], features.x[main]
    for site, places in rows.groupby("site").indices.items():
        sample = Sample.of(rows.iloc[places], x[places])
        for column in np.flatnonzero(features.columns("indicators")):
            term, measured = features.terms[column], sample.x[:, column] > 0
            row = [site, term.name, term.label]
            for own in (sample.y, ~sample.y):
                sides = [count_patients(sample.persons[own & on]) for on in (measured, ~measured)]
                # In full, a percentage would give away the number of rows.
                row += [np.round(100 * measured[own].mean()), min(filter(None, sides))]
            found.append(row)
    shares = ["case_percent", "_rarer_cases", "control_percent", "_rarer_controls"]
    return pd.DataFrame(found, columns=["site", "term", "label", *shares])
