"""A reader who sets out to work out the blanks, with the sums that the test writes down."""

import numpy as np
import pandas as pd
from scipy.optimize import linprog


def recoverable(equations, least=0):
    """The blanks that have only one possible value, with that value.

    An equation is `(parts, total)`, each a list of `(name, value)`; a blank's value is missing.
    """
    blanks = list({name: 0 for sides in equations for s in sides for name, x in s if pd.isna(x)})
    matrix, known = np.zeros((len(equations), len(blanks))), np.zeros(len(equations))
    for row, sides in enumerate(equations):
        for sign, side in zip((1, -1), sides, strict=True):
            for name, value in side:
                if pd.isna(value):
                    matrix[row, blanks.index(name)] += sign
                else:
                    known[row] -= sign * value
    assert not known[~matrix.any(axis=1)].any(), "the counts that are shown do not add up"
    found = {}
    for name, goal in zip(blanks, np.eye(len(blanks)), strict=True):
        low, high = (
            linprog(sign * goal, A_eq=matrix, b_eq=known, bounds=(least, None)) for sign in (1, -1)
        )
        if low.success and high.success and np.floor(1e-6 - high.fun) <= np.ceil(low.fun - 1e-6):
            found[name] = round(low.fun)
    return found


def cells(table, column, label=""):
    """A shared table's counts, for a side of an equation."""
    return [((label, column, row), value) for row, value in table[column].items()]


def flow_equations(flow, label="flow"):
    return [
        (
            cells(steps[k : k + 1], "excluded", label)
            + cells(steps[k : k + 1], "remaining", label),
            cells(steps[k - 1 : k], "remaining", label),
        )
        for _, steps in flow.groupby("site")
        for k in range(1, len(steps))
    ]


def table_one_equations(table, keys, unit="stays", label="table_one", splits=()):
    """Levels add up to those with a value. Each of `splits` lists groups that add up to `All`."""
    equations = []
    for _, own in table.groupby([*keys, "variable"]):
        if own["level"].notna().any():
            sides = (own[own["level"].notna()], own[own["level"].isna()])
            equations.append(tuple(cells(side, unit, label) for side in sides))
    for groups in splits:
        for _, own in table.groupby(["variable", "level"], dropna=False):
            sides = (own[own[keys[-1]].isin(groups)], own[own[keys[-1]] == "All"])
            equations.append(tuple(cells(side, unit, label) for side in sides))
    return equations
