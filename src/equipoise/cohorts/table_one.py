"""Table 1: who is in each group of a cohort."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from equipoise.cohorts.groups import UNKNOWN
from equipoise.disclosure.summary import Cells, Sum, Summary, Table

QUANTILES = {"q5": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}
SIZE, YES, NO, ALL = "Total", "yes", "no", "All"
_PATIENTS_FOR_TAILS = 40  # with fewer, the 5th percentile is one or two patients' value


def basic_variables(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """What every Table 1 begins with."""
    return {
        "Age (years)": rows["age"].astype(float),
        "Female": (rows["sex"] == "F").astype("boolean").mask(rows["sex"].isna()),
        "Died in hospital": rows["died"].astype("boolean"),
    }


def table_one(
    name: str,
    persons: pd.Series,
    variables: Mapping[str, pd.Series],
    splits: Sequence[pd.DataFrame],
    unit: str = "stays",
) -> Summary:
    """A variable is a number, a yes or no, or a categorical; each has a value for each row.

    Each of the `splits` has the same columns, which name each row's group. If there are several,
    the first must put everybody in one group. A variable has a row without a `level` for those in
    whom it is known, and a row for each level. Percentages are left to the report, where a blank
    count makes them blank too.
    """
    keys, counts = list(splits[0]), [unit, "patients"]
    known = {
        label: _levels(values) if values.dtype.kind == "b" else values
        for label, values in variables.items()
        if (values.notna() & (values.astype(object) != UNKNOWN)).any()
    }
    found = [
        dict(zip(keys, group, strict=True)) | {"_split": number} | row
        for number, split in enumerate(splits)
        for group, places in split.groupby(keys)
        for row in _describe(persons[places.index], known, unit)
    ]
    columns = [*keys, "variable", "level", *counts, *QUANTILES, "_split", "_complete"]
    rows = pd.DataFrame(found, columns=columns)
    table = Table(name, rows, {"patients": [unit, *QUANTILES]})
    is_level, is_first = rows["level"].notna(), rows["_split"] == 0
    whole, cell = [*keys, "variable"], ["variable", "level"]
    sums = [
        Sum([table.cells(unit, whole, is_level)], table.cells(unit, whole, ~is_level)),
        Sum([table.cells(unit, whole, rows["_complete"].eq(True))], sizes(table, unit, keys)),
        Sum(
            [table.cells(counts, [*cell, "_split"], ~is_first)], table.cells(counts, cell, is_first)
        ),
    ]
    return Summary([table], sums, exact=[table.cells(counts, where=~is_level)])


def sizes(
    table: Table, columns: str | Sequence[str], by: Sequence[str] = (), **keys: pd.Series
) -> Cells:
    """The groups' sizes, to tie to the other tables that give them."""
    return table.cells(columns, by, table.rows["variable"] == SIZE, **keys)


def _levels(flags: pd.Series) -> pd.Series:
    return flags.map({True: YES, False: NO}).astype(pd.CategoricalDtype([YES, NO]))


def _describe(
    persons: pd.Series, variables: Mapping[str, pd.Series], unit: str
) -> Iterator[dict[str, object]]:
    def counted(variable: str, members: pd.Series, level: str | None = None) -> dict[str, object]:
        own = persons[members]
        return {"variable": variable, "level": level, unit: len(own), "patients": own.nunique()}

    yield counted(SIZE, persons.notna())
    for variable, everybody in variables.items():
        values = everybody[persons.index]
        if not values.count():
            continue
        row = counted(variable, values.notna()) | {"_complete": values.notna().all()}
        if isinstance(values.dtype, pd.CategoricalDtype):
            yield row
            used = everybody.cat.remove_unused_categories().cat.categories
            for level in (YES, NO) if set(used) <= {YES, NO} else used:
                yield counted(variable, values == level, level)
        else:
            has_tails = persons[values.notna()].nunique() >= _PATIENTS_FOR_TAILS
            shown = {name: q for name, q in QUANTILES.items() if has_tails or 0.05 < q < 0.95}
            yield row | dict(zip(shown, values.quantile(list(shown.values())), strict=True))
