import gzip

import pytest
from tests.sources.plain.extract import at, read, tables, write

from equipoise.errors import InputError

SECRET = "Jane Roe"


def changed(table, row, **cells):
    content = tables()
    for name, cell in cells.items():
        content[table][row][content[table][0].index(name)] = cell
    return content


def without(table):
    return {name: rows for name, rows in tables().items() if name != table}


def all_cells(table, name, cell):
    content = tables()
    for row in content[table][1:]:
        row[content[table][0].index(name)] = cell
    return content


def with_comfort_flags():
    stays = [[*row[:2], 0, 48, *row[4:], 1] for row in tables()["stays"][1:]]
    return tables() | {"stays": [[*tables()["stays"][0], "comfort_care"], *stays]}


REFUSED = {
    "no table treatments.*plain.tables": without("treatments"),
    "stays.csv has no column age.*plain.tables": changed("stays", 0, age="years"),
    "stays.csv has no rows": tables() | {"stays": tables()["stays"][:1]},
    "stays.csv: 1 rows repeat a stay_id": changed("stays", 2, stay_id="01"),
    "max_stay_days": changed("stays", 1, discharged=at(24 * 4000)),
    "column patient_id: a spreadsheet has rounded": changed("stays", 1, patient_id="1.23E+11"),
    "column comfort_care: it must hold the time": with_comfort_flags(),
    "treatments.csv, column end: 1 cells": changed("treatments", 1, end=SECRET),
    "treatments.csv, column start: 2 cells": all_cells(
        "treatments", "start", "2021-03-13 9:00 IST"
    ),
    "treatments.csv: column start must hold timestamps": all_cells("treatments", "start", 3),
    "measurements.csv has no column value": changed("measurements", 0, value="result"),
    "no columns concept and value": changed("measurements", 0, concept="item", value="result"),
    "Most of .*measurements.csv.*not a number": all_cells("measurements", "value", SECRET),
    "Most of .*measurements.csv.*ids alike": all_cells("measurements", "stay_id", SECRET),
    "measurements.csv, column unit.*data_engineering.units": changed("measurements", 4, unit="g"),
    "day first and others the month": changed(
        "stays", 1, admitted="13/03/2021 08:30", discharged="03/15/2021 08:30"
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused_by_name_and_without_quoting_a_cell(tmp_path, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(write(tmp_path, REFUSED[message]))
    assert SECRET not in str(refusal.value)


def test_a_truncated_gzip_is_refused(tmp_path):
    file = write(tmp_path) / "measurements.csv"
    file.with_suffix(".csv.gz").write_bytes(gzip.compress(file.read_bytes())[:-20])
    file.unlink()
    with pytest.raises(InputError, match=r"measurements\.csv\.gz.*(truncated|cut short)"):
        read(tmp_path)


def test_harmless_faults_are_dropped_and_counted(tmp_path):
    content = tables()
    content["stays"].append(["8", "2", at(9), at(3), 60, "F", 0, 20, "Ost"])
    content["measurements"] += [
        ["unknown", at(1), "heart_rate", 80, None],
        ["01", at(1), "heart_rate", "refused", None],
        ["01", "2021-02-30 10:00:00", "heart_rate", 80, None],
    ]
    counts = read(write(tmp_path, content)).row_counts
    assert counts[counts["dropped"]].groupby("table")["rows"].sum().to_dict() == {
        "measurements": 3,
        "stays": 1,
    }
    assert counts["rows"].sum() == sum(len(rows) - 1 for rows in content.values())


def test_names_stay_text(tmp_path):
    odd = 'it\'s "50%"; -- [x]'
    content = changed("treatments", 2, treatment=odd)
    content["measurements"] = [["stay_id", "time", "sodium", odd], ["01", at(1), 140, 2]]
    found = read(write(tmp_path / odd, content))
    assert odd in found.treatments.treatment.to_list()
    assert found.measurements.value.to_list() == [2, 140]
    assert set(found.stays["site"]) == {odd}
