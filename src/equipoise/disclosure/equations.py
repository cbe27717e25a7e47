"""Chooses the further counts to blank, so that no sum gives a blank away.

A blank is safe once there is a second set of counts that fits everything shown and differs in
that blank. An integer programme finds the one that needs the cheapest further blanks.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from equipoise.disclosure.rule import SmallCounts
from equipoise.disclosure.summary import Cells, Sum, Summary, Table
from equipoise.model import Bools, Floats, Ints

_LEFT_OVER = ""  # the table of what a sum's parts leave over, which is never shown
_LEAST_COST = 1e-3  # of moving a blank, so that no more of them move than must
_EXACT_COST = 1e3  # so that many other counts go before one more exact total does


class Cell(NamedTuple):
    table: str
    column: str
    row: Hashable


class Equations:
    """The sums as a matrix with a column for each count."""

    def __init__(self, summaries: Sequence[Summary], tables: Mapping[str, Table]) -> None:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        self._tables, self._places = tables, dict[Cell, int]()
        values: list[float] = []
        entries = []
        found = (row for each in summaries for own in each.sums for row in self._equations(own))
        for number, terms in enumerate(found):
            for cell, value, sign in terms:
                cell = cell._replace(row=number) if cell.table == _LEFT_OVER else cell
                if self._places.setdefault(cell, len(values)) == len(values):
                    values.append(value)
                entries.append((sign, number, self._places[cell]))
        signs, rows, columns = np.array(entries, int).reshape(-1, 3).T
        shape = (rows.max(initial=0) + 1, len(values))
        self._matrix = coo_array((signs, (rows, columns)), shape).tocsc()
        self._values = np.array(values)
        links = abs(self._matrix)
        self._component = connected_components(links.T @ links, directed=False)[1]
        self._exact = self._among(own for each in summaries for own in each.exact)
        self._evident = self._among(own for each in summaries for own in each.evident)
        self._implied = self._among(own for each in summaries for own in each.implied)
        self._left_over = np.array([cell.table == _LEFT_OVER for cell in self._places], bool)

    def protect(
        self,
        rule: SmallCounts,
        is_blank: Callable[[Cell], bool],
        hide: Callable[[Cell], list[Cell]],
        settled: Collection[str],
    ) -> None:
        """`hide` blanks a count and names all that went with it. `settled` tables never change."""
        cells = list(self._places)
        blank = np.array([cell.table == _LEFT_OVER or is_blank(cell) for cell in cells], bool)
        fixed = np.array([cell.table in settled for cell in cells], bool)
        small = blank & rule.is_small(self._values)
        safe = self._left_over & ~small | self._implied
        # Where the only small count is 1, no cover can hide it from a reader who sees it is small.
        self._evident &= rule.is_small(2)
        self._least = np.where(self._evident & rule.is_enough(self._values), rule.min_count, 0)
        self._most = np.where(self._evident & small, rule.min_count - 1, np.inf)
        small &= ~self._evident  # no alternative can make these large, so any other value must do
        while (blank & ~safe).any():
            # Small counts first: what hides them often hides the rest as well.
            target = int(np.argmax((blank & ~safe) * (1 + small)))
            wanted = rule.min_count - self._values[target] if small[target] else 1
            moved, change = self._alternative(target, wanted, blank, fixed)
            safe[target] = True
            safe[moved] |= ~small[moved] | rule.is_enough(self._values[moved] + change)
            for place in moved[~blank[moved]]:
                blank[[self._places[c] for c in hide(cells[place]) if c in self._places]] = True

    def _alternative(
        self, target: int, wanted: float, blank: Bools, fixed: Bools
    ) -> tuple[Ints, Floats]:
        """The counts that differ in another solution, and by how much.

        Best is one in which a small count is not small. Between two exact totals that lie close
        together there is none, and any other value must do. Since readers will take a blank for
        at least 1, a count may fall to 0 only beside a 0 that is blank too.
        """
        own = self._component == self._component[target]
        only_blanks = [~blank] if self._evident[target] else []
        for shown in (*only_blanks, fixed | self._exact, fixed):
            places = np.flatnonzero(own & (blank | ~shown))
            for shift, floor in dict.fromkeys([(wanted, 1), (1, 1), (-1, 1), (-1, 0), (1, 0)]):
                change = self._solve(places, places == target, shift, floor, blank[places])
                if change is not None:
                    return places[change != 0], change[change != 0]
        # What the reader can tell leaves no other value. At least no plain subtraction gives it.
        links = abs(self._matrix)
        beside = (links.T @ links[:, [target]]).toarray().ravel() > 0
        places = np.flatnonzero(beside & ~fixed & ~blank & self._evident[target])
        return places, np.zeros(len(places))

    def _solve(
        self, places: Ints, is_target: Bools, shift: float, floor: int, blank: Bools
    ) -> Floats | None:
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import hstack

        values, matrix = self._values[places], self._matrix[:, places]
        matrix = matrix[np.unique(matrix.indices)]
        least = np.maximum(floor * ~self._left_over[places], self._least[places])
        room, headroom = (values - least).clip(min=0), self._most[places] - values
        if not -room[is_target] <= shift <= headroom[is_target]:
            return None
        # Each count has a rise and a fall. Large counts cost more: they tell the reader more.
        ends = np.concatenate([is_target * max(shift, 0), is_target * max(-shift, 0)])
        most = np.concatenate([headroom, room])
        cost = np.where(
            blank, _LEAST_COST, 1 + np.log1p(values) + _EXACT_COST * self._exact[places]
        )
        constraints = [LinearConstraint(hstack([matrix, -matrix]), 0, 0)]
        if not floor:
            constraints.append(LinearConstraint(np.append(values == 0, 0 * values), 1))
        found = milp(
            np.tile(cost, 2),
            integrality=1,
            bounds=Bounds(ends, np.where(np.tile(is_target, 2), ends, most)),
            constraints=constraints,
        )
        return np.subtract(*found.x.round().reshape(2, -1)) if found.success else None

    def _among(self, listed: Iterable[Cells]) -> Bools:
        marked = {cell for cells in listed for _, cell, _ in self._read(cells)}
        return np.array([cell in marked for cell in self._places], bool)

    def _equations(self, own: Sum) -> Iterator[list[tuple[Cell, float, int]]]:
        names = list(own.parts[0].keys)
        shared = [] if own.total is None else list(own.total.keys)
        parts, totals = defaultdict(list), defaultdict(list)
        for cells in own.parts:
            for key, cell, value in self._read(cells, names):
                parts[key].append((cell, value, 1))
        for key, cell, value in self._read(own.total, shared) if own.total else ():
            totals[key].append((cell, value, -1))
        for key, terms in parts.items():
            total = totals.get((key[0], *(key[1 + names.index(name)] for name in shared)), [])
            left_over = -sum(value * sign for _, value, sign in (*terms, *total))
            rest = [(Cell(_LEFT_OVER, "", None), left_over, 1)] if left_over > 0 else []
            if total or own.total is None:
                yield [*terms, *total, *rest]

    def _read(
        self, cells: Cells, names: Sequence[str] = ()
    ) -> Iterator[tuple[tuple[Any, ...], Cell, float]]:
        """Each count that exists, under its column's place and its keys."""
        keys = cells.keys[list(names)].astype(object)
        rows = list(keys.where(keys.notna(), None).itertuples(name=None))
        for place, column in enumerate(cells.columns):
            values = self._tables[cells.table].rows.loc[keys.index, column]
            for (row, *key), value in zip(rows, values, strict=True):
                if pd.notna(value):
                    yield (place, *key), Cell(cells.table, column, row), float(value)
