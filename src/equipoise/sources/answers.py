"""Yes and no, as `vocabulary/answers.yml` spells them. Anything else is unknown, never "no"."""

import pandas as pd

from equipoise.errors import InputError
from equipoise.sources.names import vocabulary

_FREQUENT_SHARE = 0.05
_FREQUENT_CELLS = 3


def yes_or_no(cells: pd.Series, where: str, of_death: bool = False) -> pd.Series:
    """Nullable booleans. `where` names the column, in case a label that matters cannot be read.

    A label matters if it is frequent, or if it may be the column's only way to say yes.
    """
    words = vocabulary("answers")
    yes, no = words["yes"] + words["dead"] * of_death, words["no"] + words["alive"] * of_death
    written = cells.astype("str").str.strip()
    labels = written.str.lower().str.replace("^([01])[.,]0+$", r"\1", regex=True)
    labels = labels.mask(labels.isin(words["unknown"]))
    answers = labels.map(dict.fromkeys(yes, True) | dict.fromkeys(no, False)).astype("boolean")
    unread = written[labels.notna() & answers.isna()]
    is_frequent = len(unread) >= max(_FREQUENT_CELLS, _FREQUENT_SHARE * labels.count())
    if is_frequent or (len(unread) > 1 and not answers.any()):
        counts = unread.value_counts().sort_index()
        # A label of one row may be something about that patient.
        example = f", such as {counts.idxmax()!r:.40}" if counts.max() > 1 else ""
        raise InputError(
            f"{where} must hold yes and no, but {len(unread):,} of its {labels.count():,} labels "
            f"are neither{example}. Correct them or, for a plain table, say what they mean under "
            "`values` in data_engineering.plain.tables."
        )
    return answers


def ticked(answers: pd.Series, cells: pd.Series) -> pd.Series:
    """In a column that only ever says yes, an empty cell or `none` is how it says no."""
    only_yes = answers.any() and answers.all()
    is_empty = cells.isna() | (cells.astype("str").str.lower() == "none")
    return answers.mask(is_empty, False) if only_yes else answers
