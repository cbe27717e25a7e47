"""Table 1: who was admitted at each site."""

from collections.abc import Iterator

import pandas as pd

from equipoise.report.section import Exhibit, ReportContext, Section

_CATEGORIES = ("ethnicity", "insurance", "admission_type", "setting")
_COMMONEST = 6
_COLUMNS = ["variable", "level", "patients", "stays", "percent", "median", "q1", "q3"]


def describe_patients(stays: pd.DataFrame, context: ReportContext) -> Section:
    groups = _groups(stays)
    rows = [
        {"site": site, **row}
        for site, own in stays.groupby("site")
        for row in _rows(own, groups.loc[own.index], context.min_count)
    ]
    table = pd.DataFrame(rows, columns=["site", *_COLUMNS]).astype({"stays": "Int64"})
    exhibit = Exhibit(
        "table_one",
        "Table 1. Stays by site",
        "Median [quartiles], or stays (percent of the site's stays). A blank is a group of fewer "
        f"than {context.min_count} patients, or one that would reveal such a group by "
        "subtraction; a dash is a variable that the site lacks.",
        table,
        {"patients": _COLUMNS[3:]},
        view=_side_by_side,
    )
    return Section(context, "Patients", [exhibit])


def _groups(stays: pd.DataFrame) -> pd.DataFrame:
    """Each stay's level of each variable, with rare levels pooled across sites."""
    groups = {
        "Sex": stays["sex"].map({"F": "female", "M": "male"}),
        "Died in hospital": stays["died"].map({True: "yes", False: "no"}),
    }
    for name in (name for name in _CATEGORIES if name in stays.columns):
        levels = stays[name].astype("str").str.lower()
        common = levels.value_counts().sort_index().nlargest(_COMMONEST).index
        groups[name.replace("_", " ").capitalize()] = levels.where(
            levels.isin(common) | levels.isna(), "other"
        )
    return pd.DataFrame(groups).astype("str")


def _rows(stays: pd.DataFrame, groups: pd.DataFrame, min_count: int) -> Iterator[dict[str, object]]:
    yield {
        "variable": "Stays",
        "level": "",
        "patients": stays["patient"].nunique(),
        "stays": len(stays),
    }
    days = (stays["discharged"] - stays["admitted"]) / 24
    for variable, values in {"Age, years": stays["age"], "Length of stay, days": days}.items():
        if values.notna().any():
            yield {
                "variable": variable,
                "level": "",
                "patients": stays.loc[values.notna(), "patient"].nunique(),
                **dict(
                    zip(("q1", "median", "q3"), values.quantile([0.25, 0.5, 0.75]), strict=True)
                ),
            }
    for variable, levels in groups.dropna(axis=1, how="all").items():
        counts = stays.groupby(levels.fillna("not recorded"))["patient"].agg(["nunique", "size"])
        counts = counts.sort_values("nunique", kind="stable")
        # The levels add up to the site, so one blank alone could be worked out from the rest.
        lone = 1 if (counts["nunique"] < min_count).sum() == 1 else None
        for place, (level, (patients, size)) in enumerate(counts.iterrows()):
            shown = {"patients": patients, "stays": size, "percent": 100 * size / len(stays)}
            yield {"variable": variable, "level": level, **({} if place == lone else shown)}


def _side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    def cell(row: pd.Series) -> str:
        if pd.notna(row["median"]):
            digits = 0 if row["variable"].startswith("Age") else 1
            return "{:.{d}f} [{:.{d}f}, {:.{d}f}]".format(*row[["median", "q1", "q3"]], d=digits)
        if pd.isna(row["stays"]):
            return ""
        return f"{row['stays']:,}" + (f" ({row['percent']:.0f}%)" if row["level"] else "")

    variables = pd.Categorical(table["variable"], table["variable"].unique())
    cells = table.assign(variable=variables, cell=table.apply(cell, axis=1))
    wide = cells.pivot(index=["variable", "level"], columns="site", values="cell").sort_index()
    known = cells.groupby(["variable", "site"]).size().unstack().notna()
    lacking = known.reindex(wide.index.get_level_values("variable")).set_axis(wide.index)
    wide = wide.fillna(lacking.map(lambda has: "0" if has else "–"))
    labels = [f"{variable}: {level}" if level else variable for variable, level in wide.index]
    return wide.set_axis(pd.Index(labels, name=" ")).reset_index()
