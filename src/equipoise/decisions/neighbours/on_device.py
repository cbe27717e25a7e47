"""The search of one stratum through torch, for a GPU: every pair, in matrix products."""

import numpy as np
import torch

from equipoise.decisions.neighbours.counts import NeighbourCounts
from equipoise.decisions.neighbours.strata import Stratum
from equipoise.model import Floats, Ints
from equipoise.progress import track

PAIRS_AT_ONCE = 2**25


def count_on_device(
    points: Floats,
    actions: Ints,
    stratum: Stratum,
    radii: Floats,
    own_patient: bool,
    counts: NeighbourCounts,
    device: str,
) -> None:
    """Fill in the stratum's queries."""
    exact = torch.tensor(points[stratum.rows], device=device).double()
    centred = exact - exact.mean(dim=0)
    squares = centred.square().sum(dim=1)
    patients = torch.tensor(stratum.patients, device=device)
    eligible = torch.tensor(stratum.eligible, device=device)
    n_patients, n_actions = int(patients.max()) + 1, counts.hours.shape[2]
    cells = patients * n_actions + torch.tensor(actions[stratum.rows], device=device)
    rounding = 4 * (exact.shape[1] + 8) * np.finfo(float).eps

    step = max(1, PAIRS_AT_ONCE // len(exact))
    for start in track(range(0, len(stratum.queries), step), "neighbours"):
        queries = torch.tensor(stratum.queries[start : start + step], device=device)
        places = stratum.places[start : start + step]
        rough = torch.addmm(squares, centred[queries], centred.T, alpha=-2)
        reach = radii.max() ** 2 * (1 + rounding) - squares[queries] * (1 - 2 * rounding)
        query, row = torch.nonzero((rough <= reach[:, None]) & eligible, as_tuple=True)
        # Axis by axis, so that a tie at the radius rounds as it does on the CPU.
        squared = torch.zeros(len(row), dtype=exact.dtype, device=device)
        for column in exact.T:
            squared += (column[queries][query] - column[row]).square()
        cell = query * n_patients * n_actions + cells[row]
        for ring, limit in enumerate(map(_largest_square_within, radii)):
            shape = (len(queries), n_patients, n_actions)
            table = torch.bincount(cell[squared <= limit], minlength=int(np.prod(shape)))
            table = table.view(shape).double()
            counts.hours_with_own[places, ring] = table.sum(dim=1).cpu().numpy()
            if not own_patient:
                table[torch.arange(len(queries), device=device), patients[queries]] = 0
            votes = table / table.sum(dim=2, keepdim=True).clamp(min=1)
            counts.hours[places, ring] = table.sum(dim=1).cpu().numpy()
            counts.patients[places, ring] = (table > 0).sum(dim=1).cpu().numpy()
            counts.votes[places, ring] = votes.sum(dim=1).cpu().numpy()


def _largest_square_within(radius: float) -> float:
    """Compared with instead of taking roots, which torch can round to the wrong side."""
    near = radius**2 + np.arange(-4, 5) * np.spacing(radius**2)
    near = near[near >= 0]
    return float(near[np.sqrt(near) <= radius].max())
