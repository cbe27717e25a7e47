"""Operations on all 64 slots of a leaf at once, for use inside Numba functions.

They are written as LLVM vectors, which compile to the processor's own vector instructions.
Numba has no way to turn 64 comparisons into one word of bits. Arrays are C-ordered float32.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from equipoise.decisions.neighbours.leaves import LEAF, STEP

_LANES = ir.VectorType(ir.FloatType(), LEAF)
_FUSED = ("contract",)


class _Emitter:
    """Emits the instructions of one intrinsic call."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.arguments = signature.args, arguments

    def element(self, argument: int, *index: Any) -> Any:
        kind = self.kinds[argument]
        array = self.context.make_array(kind)(self.context, self.builder, self.arguments[argument])
        start = [*index, *[cgutils.intp_t(0)] * (kind.ndim - len(index))]
        return cgutils.get_item_pointer(self.context, self.builder, kind, array, start)

    def lanes(self, argument: int, *index: Any) -> Any:
        return self.builder.bitcast(self.element(argument, *index), _LANES.as_pointer())

    def load(self, argument: int, *index: Any) -> Any:
        return self.builder.load(self.lanes(argument, *index), align=4)

    def repeat(self, value: Any) -> Any:
        first = self.builder.insert_element(_LANES(ir.Undefined), value, ir.IntType(32)(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LEAF)(None))

    def repeat_element(self, argument: int, *index: Any) -> Any:
        return self.repeat(self.builder.load(self.element(argument, *index)))

    def add_squares(self, first: Any, difference: Callable[[Any], Any]) -> Any:
        """Add STEP axes to the sums in argument 0, which start afresh at axis 0."""
        builder = self.builder
        total = builder.select(
            builder.icmp_signed("==", first, first.type(0)), _LANES(None), self.load(0)
        )
        for offset in range(STEP):
            gap = difference(builder.add(first, first.type(offset)))
            total = builder.fadd(total, builder.fmul(gap, gap, flags=_FUSED), flags=_FUSED)
        builder.store(total, self.lanes(0), align=4)
        return self.context.get_dummy_value()


@intrinsic
def add_distances(
    _: Any, sums: Any, leaves: Any, leaf: Any, queries: Any, query: Any, first: Any
) -> Any:
    """sums += (leaves[leaf, axis] - queries[axis, query]) ** 2, for STEP axes from `first`."""

    def generate(*call: Any) -> Any:
        emit = _Emitter(*call)
        _, _, leaf, _, query, first = emit.arguments
        return emit.add_squares(
            first,
            lambda axis: emit.builder.fsub(
                emit.load(1, leaf, axis), emit.repeat_element(3, axis, query)
            ),
        )

    return types.void(sums, leaves, types.intp, queries, types.intp, types.intp), generate


@intrinsic
def add_box_gaps(
    _: Any, sums: Any, queries: Any, low: Any, high: Any, leaf: Any, first: Any
) -> Any:
    """sums += squared gaps between 64 queries and a leaf's box, for STEP axes from `first`."""

    def generate(*call: Any) -> Any:
        emit = _Emitter(*call)
        builder = emit.builder
        *_, leaf, first = emit.arguments

        def gap(axis: Any) -> Any:
            nearest = position = emit.load(1, axis)
            for side, argument in ((">", 2), ("<", 3)):
                wall = emit.repeat_element(argument, leaf, axis)
                nearest = builder.select(builder.fcmp_ordered(side, nearest, wall), nearest, wall)
            return builder.fsub(position, nearest)

        return emit.add_squares(first, gap)

    return types.void(sums, queries, low, high, types.intp, types.intp), generate


@intrinsic
def at_most(_: Any, sums: Any, limit: Any) -> Any:
    """A word whose bit i says whether sums[i] <= limit."""

    def generate(*call: Any) -> Any:
        emit = _Emitter(*call)
        within = emit.builder.fcmp_ordered("<=", emit.load(0), emit.repeat(emit.arguments[1]))
        return emit.builder.bitcast(within, ir.IntType(LEAF))

    return types.int64(sums, types.float32), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate
