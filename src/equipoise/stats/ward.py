"""Ward's agglomerative clustering of weighted points, which SciPy and scikit-learn lack.

A point of weight w gives the tree of w copies, so repeated rows and resamples cost nothing.
"""

from dataclasses import dataclass

import numpy as np

from equipoise.model import Floats, Ints


@dataclass(frozen=True)
class Merges:
    """In order of cost, the cluster named after point `absorbed` joins that of point `kept`."""

    kept: Ints
    absorbed: Ints
    cost: Floats
    """The rise in the sum of squares within clusters."""

    def cuts(self, most: int) -> Ints:
        """Row k - 1 names each point's cluster when there are k, for k up to `most`."""
        owner = np.arange(len(self.cost) + 1)
        cuts = np.tile(owner, (most, 1))
        for done, (kept, absorbed) in enumerate(zip(self.kept, self.absorbed, strict=True), 1):
            owner[owner == absorbed] = kept
            if len(owner) - done <= most:
                cuts[len(owner) - done - 1] = owner
        return cuts


def ward(squared_distances: Floats, weights: Floats) -> Merges:
    """Follow chains of nearest neighbours, in quadratic time."""
    sizes = np.array(weights, np.float64)
    costs = squared_distances * (np.outer(sizes, sizes) / np.add.outer(sizes, sizes))
    np.fill_diagonal(costs, np.inf)
    heights = np.zeros(len(sizes))
    merges: list[tuple[int, int, float]] = []
    chain = [0]  # the lower index survives a merge, so point 0 is always there to start from
    while len(merges) < len(sizes) - 1:
        top = chain[-1]
        nearest = int(costs[top].argmin())
        if len(chain) == 1 or costs[top, nearest] < costs[top, chain[-2]]:
            chain.append(nearest)
            continue
        kept, absorbed = sorted(chain[-2:])
        chain = chain[:-2] or [0]
        cost = costs[kept, absorbed]
        joined = sizes[kept] + sizes[absorbed]
        costs[kept] = costs[:, kept] = (
            (sizes + sizes[kept]) * costs[kept]
            + (sizes + sizes[absorbed]) * costs[absorbed]
            - sizes * cost
        ) / (sizes + joined)
        costs[:, absorbed] = np.inf
        sizes[kept] = joined
        # Rounding must not sort a merge before the ones that it builds on.
        heights[kept] = max(cost, heights[kept], heights[absorbed])
        merges.append((kept, absorbed, heights[kept]))
    table = np.array(sorted(merges, key=lambda merge: merge[2])).reshape(-1, 3)
    return Merges(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2])
