"""Words and number formats that the sections and figures share."""

import pandas as pd

MODEL_LABELS = {
    "combined": "Combined",
    "adjusted": "Adjusted",
    "physiologic": "Physiologic",
    "indicators": "Indicators",
    "time": "Time only",
}
MODELS_EXPLAINED = (
    "Combined models use values and measurement indicators; physiologic and indicator models use "
    "one kind; adjusted is the combined model with its indicators left out when it predicts."
)


def interval(row: pd.Series, name: str, form: str = ".2f", ci: str = "") -> str:
    """`0.71 (0.65 to 0.77)` from the columns `name`, `name_low` and `name_high`."""
    if pd.isna(row.get(name)):
        return ""
    value, low, high = (format(row[f"{name}{end}"], form) for end in ("", "_low", "_high"))
    return f"{value} ({ci}{low} to {high})".replace("-", "−")


def intervals(table: pd.DataFrame, name: str, form: str = ".2f") -> pd.Series:
    return pd.Series([interval(row, name, form) for _, row in table.iterrows()], table.index, str)


def numbers(column: pd.Series, form: str) -> pd.Series:
    return column.astype(object).map(lambda value: "" if pd.isna(value) else format(value, form))


def pair_columns(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The first columns of a page table about pairs of sites."""
    notes = table["validity"].map({"internal": " (out of fold)", "overlapping": " (not external)"})
    return {
        "Trained at": table["train_site"],
        "Tested at": table["test_site"] + notes.astype(object).fillna(""),
    }
