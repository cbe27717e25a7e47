from itertools import groupby

import ibis
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from equipoise.sources.readers.common_models.stays import stays_from_locations

ROWS = st.tuples(
    st.sampled_from("ab"), st.integers(0, 12), st.integers(-1, 6), st.sampled_from(["icu", "ward"])
)


@settings(max_examples=15)
@given(st.lists(ROWS, min_size=1, max_size=12))
def test_stays_are_the_runs_of_an_hour_by_hour_census(rows):
    expected = []
    for admission in "ab":
        own = [row for row in rows if row[0] == admission]
        census = [
            min((unit for _, start, hours, unit in own if start <= t < start + hours), default="")
            for t in range(20)
        ]
        for setting, run in groupby(range(20), census.__getitem__):
            hours = list(run)
            expected += [[admission, hours[0], hours[-1] + 1, setting]] if setting else []

    frame = pd.DataFrame(rows, columns=["admission_id", "admitted", "hours", "setting"])
    frame = frame.assign(patient_id=1, discharged=frame["admitted"] + frame["hours"])
    stays = stays_from_locations(ibis.memtable(frame)).to_pandas()
    columns = ["admission_id", "admitted", "discharged", "setting"]
    assert sorted(stays[columns].to_numpy().tolist()) == expected
    assert stays["stay_id"].is_unique
