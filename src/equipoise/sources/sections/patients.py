"""Table 1: who was admitted at each site."""

from collections.abc import Iterator

import pandas as pd

from equipoise.report.section import Exhibit, ReportContext, Section

_CATEGORIES = ("ethnicity", "insurance", "admission_type", "setting")
_COMMONEST = 4
_REST = "other or not recorded"
_COLUMNS = ["variable", "level", "patients", "stays", "percent", "median", "q1", "q3"]


def describe_patients(stays: pd.DataFrame, context: ReportContext) -> Section:
    rows = [
        {"site": site, **row}
        for site, own in stays.groupby("site")
        for row in _rows(own, context.min_count)
    ]
    table = pd.DataFrame(rows, columns=["site", *_COLUMNS]).astype({"stays": "Int64"})
    exhibit = Exhibit(
        "table_one",
        "Patients and stays by site",
        "Median [quartiles], or stays (percent of the site's stays). Rare categories are "
        "pooled. A blank stands for fewer than "
        f"{context.min_count} patients, and a "
        "dash for something that the site does not list.",
        table,
        {"patients": _COLUMNS[3:]},
        view=_side_by_side,
    )
    return Section(context, "Patients", [exhibit])


def _rows(stays: pd.DataFrame, min_count: int) -> Iterator[dict[str, object]]:
    def group(variable: str, level: str, members: pd.Series) -> dict[str, object]:
        # A few patients outside the group could be counted by subtraction.
        inside, outside = (stays.loc[rows, "patient"].nunique() for rows in (members, ~members))
        row: dict[str, object] = {"variable": variable, "level": level}
        counts = {"patients": inside, "stays": members.sum(), "percent": 100 * members.mean()}
        return row if 0 < outside < min_count else row | counts

    yield group("Stays", "", stays["stay"].notna()) | {"percent": None}
    days = (stays["discharged"] - stays["admitted"]) / 24
    for variable, values in {"Age, years": stays["age"], "Length of stay, days": days}.items():
        if values.notna().any():
            patients = stays.loc[values.notna(), "patient"].nunique()
            q1, median, q3 = values.quantile([0.25, 0.5, 0.75])
            spread = {"median": median, "q1": q1, "q3": q3}
            yield {"variable": variable, "level": "", "patients": patients, **spread}
    if stays["sex"].notna().any():
        yield group("Female", "", stays["sex"] == "F")
    if stays["died"].notna().any():
        yield group("Died in hospital", "", stays["died"].fillna(False).astype(bool))
    for name in _CATEGORIES:
        if name in stays.columns and stays[name].notna().any():
            levels = _pooled(stays[name].astype("str").str.lower(), stays["patient"], min_count)
            for level in sorted(levels.unique()):
                yield group(name.replace("_", " ").capitalize(), level, levels == level)


def _pooled(levels: pd.Series, patients: pd.Series, min_count: int) -> pd.Series:
    """The commonest levels, and one for the rest that is empty or large enough to show."""
    sizes = patients.groupby(levels).nunique().drop("other", errors="ignore")
    named = list(sizes[sizes >= min_count].nlargest(_COMMONEST).index)
    while named and 0 < patients[~levels.isin(named)].nunique() < min_count:
        named.pop()
    return levels.where(levels.isin(named), _REST)


def _side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    def cell(row: pd.Series) -> str:
        if pd.notna(row["median"]):
            digits = 0 if row["variable"].startswith("Age") else 1
            return "{:.{d}f} [{:.{d}f}, {:.{d}f}]".format(*row[["median", "q1", "q3"]], d=digits)
        if pd.isna(row["stays"]):
            return ""
        return f"{row['stays']:,}" + (
            f" ({row['percent']:.0f}%)" if pd.notna(row["percent"]) else ""
        )

    cells = table.assign(
        cell=table.apply(cell, axis=1),
        label=table["variable"] + (": " + table["level"]).where(table["level"] != "", ""),
        place=pd.factorize(table["variable"])[0],
        is_rest=table["level"] == _REST,
    )
    labels = cells.sort_values(["place", "is_rest", "level"])["label"].unique()
    wide = cells.pivot(index="label", columns="site", values="cell").loc[labels]
    return wide.fillna("–").rename_axis(" ").reset_index()
