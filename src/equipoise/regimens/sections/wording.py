"""Numbers and lists as the study's sentences and page tables give them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


def number(value: float) -> str:
    return str(np.format_float_positional(value, 3, fractional=False, trim="-"))


def ratio(value: float) -> str:
    if value < 0.005:
        return "<0.01"
    return ">999" if value > 999 else f"{value:.2f}" if value < 10 else f"{value:.0f}"


def percent(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.1%}"


def probability(value: float) -> str:
    return "" if pd.isna(value) else "<0.001" if value < 0.001 else f"{value:.2g}"


def headed(table: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """Only these columns, under these headings."""
    return table[list(headings)].rename(columns=headings)
