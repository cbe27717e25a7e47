"""What the models learned, and how the sites' habits differ."""

import pandas as pd

from equipoise.disclosure.summary import Summary, Table


def summarise_learned(
    coefficients: pd.DataFrame, sign_changes: pd.DataFrame, risk_curves: pd.DataFrame
) -> Summary:
    """These hold no counts, and come only from models of enough cases."""
    tables = {
        "coefficients": coefficients,
        "sign_changes": sign_changes,
        "risk_curves": risk_curves,
    }
    return Summary([Table(name, rows) for name, rows in tables.items()])


def summarise_habits(rates: pd.DataFrame, shares: pd.DataFrame, suspects: pd.DataFrame) -> Summary:
    rarer = {"_rarer_cases": ["case_percent"], "_rarer_controls": ["control_percent"]}
    measured = {"_patients": ["results_per_day", "percent_of_stays"]}
    tables = [Table("measurement_rates", rates, measured), Table("indicator_shares", shares, rarer)]
    return Summary([*tables, Table("suspect_units", suspects)])
