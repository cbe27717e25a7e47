"""Points turned to their principal axes and packed into small boxes of close neighbours."""

import math

import numpy as np

from equipoise.decisions.neighbours.kernels import LEAF, STEP, Leaves
from equipoise.model import Bools, Floats, Ints

BOX_AXES = 16  # leading axes that cut and bound the leaves


def pack(points: Floats, rows: Ints, eligible: Bools) -> Leaves:
    """Pack the given rows. Turning keeps distances, and moves most of them to the first axes."""
    sample = points[rows[:: 1 + len(rows) // 20_000]].astype(float)
    centre = sample.mean(axis=0)
    sample -= centre
    varying = points.max(axis=0) > points.min(axis=0)  # a weight of zero leaves a constant
    sample, width = sample[:, varying], int(varying.sum())
    axes = np.zeros((len(varying), STEP * max(1, -(-width // STEP))))
    axes[varying, :width] = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1]

    def turned(chosen: Ints, count: int) -> Floats:
        result = np.empty((len(chosen), count), np.float32)
        for start in range(0, len(chosen), 4096):
            block = slice(start, start + 4096)
            result[block] = (points[chosen[block]] - centre) @ axes[:, :count]
        return result

    order = _leaf_order(turned(rows, min(BOX_AXES, axes.shape[1])))
    rows = rows[order]
    bits = np.packbits(np.pad(eligible[order], (0, -len(rows) % LEAF)), bitorder="little")
    filled = np.pad(rows, (0, -len(rows) % LEAF), mode="edge").reshape(-1, LEAF)
    coordinates = aligned(len(filled), axes.shape[1], LEAF)
    for start in range(0, len(filled), 256):
        block = turned(filled[start : start + 256].ravel(), axes.shape[1])
        coordinates[start : start + 256] = block.reshape(-1, LEAF, axes.shape[1]).swapaxes(1, 2)
    leading = coordinates[:, :BOX_AXES]
    return Leaves(coordinates, leading.min(axis=2), leading.max(axis=2), rows, bits.view("<i8"))


def aligned(*shape: int) -> Floats:
    """float32 zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    room = np.zeros(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(shape)


def _leaf_order(points: Floats) -> Ints:
    """The order of a k-d tree that halves along the widest axis, always between whole leaves."""
    order = np.arange(len(points))
    pending = [order]
    while pending:
        part = pending.pop()
        if len(part) > LEAF:
            widest = points[part[:: 1 + len(part) // 512]].var(axis=0).argmax()
            half = LEAF * -(-len(part) // (2 * LEAF))
            part[:] = part[np.argpartition(points[part, widest], half)]
            pending += [part[:half], part[half:]]
    return order
