"""Properties: what Python writes, in any supported spelling, is read back as it was."""

from datetime import UTC, datetime, timedelta, timezone

import ibis
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from tests.sources.plain.extract import settings

from equipoise.errors import InputError
from equipoise.sources.plain.cells import PlainTable

PLAIN = settings().plain
DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"),
    *("%m/%d/%y", "%d %b %Y", "%d-%b-%y", "%d%b%Y", "%d %B %Y", "%b %d, %Y", "%B %d %Y"),
]
CLOCKS = [" %H:%M", "T%H:%M:%S", ":%H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", ", %I:%M:%S%p"]
ZONES = ["", "Z", " UTC", "%z", " %z"]
MINUTES = st.integers(0, 60 * 24 * 365 * 60).map(
    lambda n: datetime(1990, 1, 1) + timedelta(minutes=n)
)


@pytest.fixture(scope="module")
def column():
    connection = ibis.duckdb.connect()

    def read(cells, is_time=False, delimiter=",", **own):
        rows = connection.create_table("t", pa.table({"x": cells}), overwrite=True)
        table = PlainTable("t", "t.csv", rows, PLAIN.model_copy(update=own), delimiter)
        if is_time:
            return table.read(["x"], []).time("x").to_list()
        return table.read([], ["x"]).numbers.values(rows, "x").to_list()

    return read


@given(
    st.lists(MINUTES, max_size=6),
    *map(st.sampled_from, (DAYS, CLOCKS, ZONES)),
    st.integers(-24, 24),
)
def test_timestamps(column, stamps, day, clock, zone, half_hours):
    stamps = [*stamps, datetime(2020, 5, 25, 12)]  # its day settles the order
    offset = timezone(timedelta(minutes=30 * half_hours)) if "%z" in zone else UTC
    cells = [
        f"{stamp.replace(tzinfo=UTC).astimezone(offset):{day}{clock}{zone}}" for stamp in stamps
    ]
    assert column(cells, is_time=True) == stamps


@examples(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 12), st.integers(1, 12)), min_size=1, max_size=5))
def test_dates_that_fit_both_orders_are_never_guessed(column, pairs):
    cells = [f"{first}/{second}/2020" for first, second in pairs]
    with pytest.raises(InputError, match=r"t\.csv, column x.*date_order"):
        column(cells, is_time=True)
    expected = [datetime(2020, month, day) for day, month in pairs]
    assert column(cells, is_time=True, date_order="day_first") == expected


def test_a_date_order_that_the_cells_contradict_is_refused(column):
    with pytest.raises(InputError, match="cannot be month_first"):
        column(["03/04/2020", "25/04/2020"], is_time=True, date_order="month_first")


def test_years_of_two_and_four_digits_in_one_column(column):
    cells = [" 03/25/2020\t", "03/26/2020 12:00\u202fam", "03/27/20"]
    assert column(cells, is_time=True) == [datetime(2020, 3, day) for day in (25, 26, 27)]


@given(
    st.lists(st.integers(-(10**10), 10**10), max_size=8),
    st.integers(0, 4),
    st.sampled_from(["", ",", "\u00a0", "'"]),
    st.booleans(),
)
def test_numbers(column, wholes, decimals, thousands, has_comma):
    values = [whole / 10**decimals for whole in wholes]
    cells = [f"{value:,.{decimals}f}".replace(",", thousands) for value in values] + ["0.5"]
    if has_comma:
        cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
    assert column(cells, delimiter=";") == [*values, 0.5]


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [(["1,234", "5"], ","), (["1.234", "5"], ";"), (["1.234", "0.5", "0,5"], ",")],
)
def test_a_mark_that_may_be_either_is_never_guessed(column, cells, delimiter):
    with pytest.raises(InputError, match=r"t\.csv, column x.*decimal_mark"):
        column(cells, delimiter=delimiter)
    both = {column(cells, decimal_mark=mark)[0] for mark in ("point", "comma")}
    assert both == {1.234, 1234}


def test_limits_signs_and_text(column):
    cells = ["<0,01", " −2,5 ", "1,5e3", "> 1.000", "n/a", "1,2,3", "12 mg"]
    assert column(cells) == [0.01, -2.5, 1500, 1000, None, None, None]
    assert column(["1.234"]) == [1.234]
