"""Nothing vanishes uncounted: not a row, a table, a file or a site."""

import shutil
from collections import Counter

import pandas as pd
import pytest
from hypothesis import Phase, given
from hypothesis import settings as examples
from hypothesis import strategies as st
from tests.sources import common_model_sites, native_sites
from tests.sources.native_sites import EVENT_TABLES, Result, at, settings, table, write
from tests.sources.plain import extract

from equipoise.errors import InputError
from equipoise.sources.contract import NOT_ASKED_FOR
from equipoise.sources.harmonise.tally import COPY, MERGED, PARTED, Fault
from equipoise.sources.names import snake
from equipoise.sources.sites import find_sites

SITES = {
    **{name: getattr(native_sites, name) for name in ("mimic_iii", "mimic_iv", "eicu")},
    **{name: getattr(common_model_sites, name) for name in ("clif", "omop", "meds")},
    "plain": lambda: {
        name: pd.DataFrame(rows, columns=header).astype("str")
        for name, (header, *rows) in extract.tables().items()
    },
}
WIDE = {"vitalperiodic", "vitalaperiodic"}
# Beds become stays, volumes of one moment are netted, and a row may hold several codes or none.
MERGING = {"adt", "visit_detail", "outputevents", "diagnosis", "respiratory_support"}
DATED_DOSES = {("mimic_iii", "prescriptions")}


def ours(path):
    return snake(path.split("/")[-1]).removeprefix("clif_")


@pytest.fixture(scope="module", params=SITES)
def clean(request, tmp_path_factory):
    tables = SITES[request.param]()
    return request.param, tables, Result(write(tmp_path_factory.mktemp("clean") / "site", tables))


@examples(max_examples=2, phases=[Phase.generate])  # shrinking would read the site many times
@given(st.randoms(use_true_random=True))
def test_rows_add_up_and_copies_change_nothing_in_any_format(clean, tmp_path_factory, random):
    name, tables, expected = clean
    repeated = {
        path: rows.loc[rows.index.repeat([random.randint(1, 3) for _ in rows.index])]
        for path, rows in tables.items()
        if (name, ours(path)) not in DATED_DOSES
    }
    found = Result(write(tmp_path_factory.mktemp("repeated") / "site", tables | repeated))
    for key in ("admissions", "stays", *EVENT_TABLES):
        pd.testing.assert_frame_equal(found.tables[key], expected.tables[key], obj=key)
    counts = found.tables["row_counts"]
    assert set(counts["table"][counts["reason"].isin([MERGED, PARTED])]) <= MERGING
    counts = counts[counts["dropped"] | (counts["reason"] == "kept")]
    totals = counts.groupby("table")["rows"].sum()
    for path, rows in repeated.items():
        # The copy of a row that nobody asked for is one more such row.
        more = [
            one.count(ours(path), why) for one in (found, expected) for why in (COPY, NOT_ASKED_FOR)
        ]
        assert sum(more[:2]) - sum(more[2:]) == len(rows) - len(tables[path]), path
        if ours(path) in totals.index.difference(WIDE):
            assert totals[ours(path)] == len(rows), path


FATES = {
    "kept": lambda n: ["01", extract.at(n / 60), "heart_rate", 80, None],
    Fault.NO_ID: lambda n: [None, extract.at(n / 60), "heart_rate", 80, None],
    Fault.UNKNOWN_ID: lambda n: [f"x{n}", extract.at(1), "heart_rate", 80, None],
    Fault.NO_TIME: lambda n: ["01", None, "heart_rate", n + 1, None],
    Fault.OUTSIDE: lambda n: ["01", extract.at(900 + n), "heart_rate", 80, None],
    Fault.NOT_A_NUMBER: lambda n: ["01", extract.at(n / 60), "heart_rate", "see note", None],
    Fault.OUT_OF_RANGE: lambda n: ["01", extract.at(n / 60), "sodium", 9000, None],
    Fault.NO_NAME: lambda n: ["01", extract.at(n / 60), None, 1, None],
    COPY: lambda n: ["1", extract.at(6), "lactate", 2, None],
}


@examples(max_examples=6, phases=[Phase.generate])
@given(st.lists(st.sampled_from(list(FATES)), max_size=30))
def test_each_row_is_counted_under_its_planted_fate(tmp_path_factory, fates):
    content = extract.tables()
    rows = [FATES[fate](n) for n, fate in enumerate([COPY, *fates])]
    content["measurements"][1:] = rows
    folder = extract.write(tmp_path_factory.mktemp("fates"), content)
    counts = extract.read(folder, max_dropped_share=1).row_counts.query("table == 'measurements'")
    assert dict(zip(counts["reason"], counts["rows"], strict=True)) == Counter(["kept", *fates])


def test_rows_that_differ_only_in_a_column_that_is_not_read_both_count(tmp_path):
    tables = native_sites.mimic_iv()
    entries = [(226559, at(32), 100.0, nurse) for nurse in (1, 2, 2)]
    own = {"subject_id": 1, "hadm_id": 10, "stay_id": 100}
    tables["icu/outputevents"] = table("itemid charttime value caregiver_id", entries, **own)
    assert Result(write(tmp_path / "text", tables)).values("urine") == [200]
    outputs = tables.pop("icu/outputevents").assign(digest=b"\xff", tags=[["a"], ["a"], ["a"]])
    outputs.to_parquet(write(tmp_path / "typed", tables) / "icu/outputevents.parquet")
    assert Result(tmp_path / "typed").values("urine") == [200]


@pytest.mark.parametrize(
    ("starts", "doses"),
    [
        (["2021-03-14", "2021-03-14", "2021-03-13 10:00", "2021-03-13 10:00"], 3),
        (["2021-03-14 00:00:00"] * 2, 2),
        (["2021-03-14 00:00", "2021-03-14 06:00", "2021-03-14 10:00"] * 2, 3),
    ],
)
def test_equal_doses_each_count_if_they_have_only_a_date(tmp_path, starts, doses):
    rows = [["01", "vancomycin", start, 1, "g"] for start in starts]
    given = {"treatments": [["stay_id", "treatment", "start", "dose", "unit"], *rows]}
    found = extract.read(extract.write(tmp_path, extract.tables() | given))
    assert found.treatments.count().execute() == doses


@pytest.mark.parametrize(
    ("site", "path", "column", "key"),
    [
        ("omop", "person", "year_of_birth", "person_id"),
        ("mimic_iv", "hosp/patients", "anchor_age", "subject_id"),
    ],
)
def test_a_person_with_two_contents_is_refused_by_their_table(tmp_path, site, path, column, key):
    tables = SITES[site]()
    rows = tables[path]
    tables[path] = pd.concat([rows, rows[:1].assign(**{column: rows[column][:1] + 1})])
    with pytest.raises(InputError, match=rf"{ours(path)}\.csv\.gz: 1 rows repeat a {key}"):
        Result(write(tmp_path, tables))


def test_a_whole_table_cannot_vanish_under_an_ordinary_reason(tmp_path):
    tables = common_model_sites.omop()
    rows = pd.concat([tables["measurement"]] * 2, ignore_index=True)
    tables["measurement"] = rows.assign(person_id=rows.index + 500)
    tables["measurement"]["visit_occurrence_id"] = None
    with pytest.raises(InputError, match=r"All of .*measurement.* outside every admission"):
        Result(write(tmp_path / "ids", tables))
    tables["measurement"] = rows.assign(measurement_concept_id=205)
    remarks = Result(write(tmp_path / "items", tables)).tables["site_notes"].iloc[0]
    assert (
        "No row of measurement is used, chiefly as: an item that no study uses." in remarks.findings
    )
    assert (remarks.unread_items, remarks.unread_rows) == (["205 metformin"], [len(rows)])


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ({"south/stays.csv": "south/stays.json"}, "south is read as plain, but has no table stays"),
        ({"south/measurements.csv": "south/measurements.csv.zip"}, "zip is not read in this form"),
        ({"south/measurements.csv": "south/measurements_2021.csv"}, "a part of the table meas"),
        ({"south": "region/south"}, "region holds data, but is no site"),
        ({"south/stays.csv": "south/a.csv", "south/treatments.csv": "south/b.csv"}, "is no site"),
        ({"south": "north/south"}, None),
    ],
)
def test_no_site_or_file_is_passed_over(tmp_path, moves, message):
    for site in ("north", "south"):
        extract.write(tmp_path / site)
    for old, new in moves.items():
        (tmp_path / new).parent.mkdir(exist_ok=True)
        shutil.move(tmp_path / old, tmp_path / new)
    with pytest.raises(InputError, match=message or "the site south inside it would be lost"):
        find_sites(tmp_path if message else tmp_path / "north", settings())


def test_other_files_are_named_in_the_findings_unless_hidden(tmp_path):
    extract.write(tmp_path / "north", extract.tables() | {"labs": [["a"]], "_old": [["a"]]})
    extract.write(tmp_path / "_pilot")
    extract.write(tmp_path / "north/backup")
    (tmp_path / "south.zip").touch()
    [findings] = extract.read(tmp_path).site_notes["findings"]
    assert findings[0].startswith("Not read: backup, labs.csv, ../south.zip.")
