"""The correction for many tests."""

import pandas as pd


def q_values(p: pd.Series) -> pd.Series:
    """Benjamini and Hochberg's. A missing p is no test, and has no q."""
    from statsmodels.stats.multitest import multipletests

    q = p.astype(float)
    if q.count():
        q[q.notna()] = multipletests(q.dropna(), method="fdr_bh")[1]
    return q
