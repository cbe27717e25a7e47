"""Finding sites, and refusing files that cannot be trusted."""

import gzip
import shutil

import pytest
from tests.sources.native_sites import eicu, mimic_iii, mimic_iv, settings, write

from equipoise.errors import InputError
from equipoise.sources.sites import SIMULATED_MARKER, find_sites, open_source

SETTINGS = settings()
CHART_HEADER = b"subject_id,hadm_id,stay_id,itemid,charttime,valuenum,value\n"
CHART_ROW = b"1,10,100,220045,2150-03-02 07:00:00,80,80\n"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    root = tmp_path_factory.mktemp("originals")
    for name, tables in {"four": mimic_iv(), "three": mimic_iii(), "units": eicu()}.items():
        write(root / name, tables)
    return root


@pytest.fixture
def root(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "sites")


def test_formats_are_recognised_and_nothing_is_written(root):
    (root / "notes").mkdir()
    (root / "notes" / "todo.csv").write_text("a\n")
    before = sorted(root.rglob("*"))
    found = [(site.name, site.format) for site in find_sites(root, SETTINGS)]
    assert found == [("four", "mimic-iv"), ("three", "mimic-iii"), ("units", "eicu")]
    assert sorted(root.rglob("*")) == before
    assert find_sites(root, SETTINGS)[0].left_out == ["../notes"]
    assert [site.name for site in find_sites(root / "four", SETTINGS)] == ["four"]


def test_the_fingerprint_follows_only_the_files_that_are_read(root):
    [site] = find_sites(root / "four", SETTINGS)
    first = site.fingerprint()
    (root / "four" / "README.txt").write_text("hello")
    assert site.fingerprint() == first
    (root / "four/icu/chartevents.csv.gz").write_bytes(gzip.compress(CHART_HEADER))
    assert site.fingerprint() != first


def test_simulated_sites_are_never_mixed_with_real_ones(root):
    (root / "three" / SIMULATED_MARKER).touch()
    with pytest.raises(InputError, match=r"never mixed.*three"):
        find_sites(root, SETTINGS)
    assert find_sites(root / "three", SETTINGS)[0].simulated


def test_a_missing_or_doubled_table_is_named(root):
    shutil.copy(root / "units/lab.csv.gz", root / "units/LAB.csv")
    with pytest.raises(InputError, match="would both be the table lab"):
        find_sites(root, SETTINGS)
    (root / "four/icu/inputevents.csv.gz").unlink()
    with pytest.raises(InputError, match="four is read as mimic-iv, but has no table inputevents"):
        find_sites(root, SETTINGS)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (gzip.compress(b""), "is empty"),
        (b"not gzip at all", "cannot be read"),
        (
            gzip.compress(CHART_HEADER.replace(b"valuenum", b"valuenun")),
            "no column valuenum. Is valuenun",
        ),
        (gzip.compress(b"Jane," + CHART_ROW), "no column subject_id"),
        (gzip.compress(b"value," + CHART_HEADER), "2 columns that are read as value"),
        (gzip.compress(b"x," * 3000 + CHART_HEADER), "the limit is 2,000"),
        (gzip.compress(b"x" * 3_000_000), "a line over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_header_is_refused_before_anything_is_read(root, contents, message):
    (root / "four/icu/chartevents.csv.gz").write_bytes(contents)
    with pytest.raises(InputError, match=rf"chartevents\.csv\.gz.*{message}") as refusal:
        find_sites(root / "four", SETTINGS)
    assert "Jane" not in str(refusal.value)


def chart(*rows):
    return gzip.compress(b"".join([CHART_HEADER, *rows]), 1)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (chart(CHART_ROW * 200_000)[:-500], "is truncated"),
        (
            chart(CHART_ROW, CHART_ROW.replace(b",80,", b",Jane,")),
            "row 3: a cell of column valuenum is not a number",
        ),
        (chart(CHART_ROW, b"1,Jane\n"), "row 3 has 2 cells, but the header has 7"),
        (chart(CHART_ROW[:-1], b"Jane\xff\n"), "not text in utf-8"),
        (chart(CHART_ROW[:-1], b"Jane" * 4_000_000, b"\n"), "a line over the limit"),
        (chart(CHART_ROW[:-3], b'"Jane\n', CHART_ROW * 3), "never closed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_refused_without_being_quoted(root, tmp_path, contents, message):
    (root / "four/icu/chartevents.csv.gz").write_bytes(contents)
    [site] = find_sites(root / "four", SETTINGS)
    refuses = pytest.raises(InputError, match=rf"chartevents\.csv\.gz.*{message}")
    with refuses as refusal, open_source(site, SETTINGS, tmp_path):
        pass
    assert "Jane" not in str(refusal.value)
    assert refusal.value.__suppress_context__ or refusal.value.__context__ is None


def test_a_truncated_parquet_file_is_named(root):
    (root / "units/lab.csv.gz").unlink()
    (root / "units/lab.parquet").write_bytes(eicu()["lab"].to_parquet()[:-50])
    with pytest.raises(InputError, match=r"lab\.parquet cannot be read"):
        find_sites(root, SETTINGS)
