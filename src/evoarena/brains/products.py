"""The inner loop of every layer: weighted sums for eight agents, with a block of sums held in registers.

If the eight agents share a genome, the weights are 1-D, and each is spread over the lanes. If their genomes differ, the
weights are 2-D, with a column for each agent, and are loaded as vectors. Either way one multiply-add serves all eight.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from evoarena.kernels.compiler import inlined
from evoarena.kernels.lanes import VECTOR, Floats, emit_call, emit_spread, rolled_loop

_Block = Callable[[Floats, int, int, Floats, int, int, int], None]


def _block_of(width: int) -> _Block:
    """Make `block(weights, gene, stride, values, source, inputs, target)`, which fills `width` rows from `target`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, gene, stride, values, source, inputs, target = arguments
        shared = signature.args[0].ndim == 1
        weights = context.make_array(signature.args[0])(context, builder, weights).data
        weights = weights if shared else builder.bitcast(weights, VECTOR.as_pointer())
        values = context.make_array(signature.args[3])(context, builder, values).data
        values = builder.bitcast(values, VECTOR.as_pointer())

        def weights_of(row: Any) -> list[Any]:
            start = builder.gep(weights, [builder.add(gene, builder.mul(row, stride))])
            loaded = [builder.load(builder.gep(start, [row.type(column)]), align=4) for column in range(width)]
            return [emit_spread(builder, weight) for weight in loaded] if shared else loaded

        sums = [cgutils.alloca_once_value(builder, bias) for bias in weights_of(inputs)]
        with rolled_loop(builder, inputs) as row:  # unrolled, it costs a small layer more than it saves
            value = builder.load(builder.gep(values, [builder.add(source, row)]), align=4)
            for total, weight in zip(sums, weights_of(row), strict=True):
                builder.store(emit_call(builder, "fmuladd", weight, value, builder.load(total)), total)
        for column, total in enumerate(sums):
            builder.store(builder.load(total), builder.gep(values, [builder.add(target, target.type(column))]), align=4)
        return context.get_dummy_value()

    def block(_: Any, weights: Any, gene: Any, stride: Any, values: Any, source: Any, inputs: Any, target: Any) -> Any:
        whole = types.intp
        return types.none(weights, whole, whole, values, whole, whole, whole), emit

    compiled: _Block = intrinsic(block)
    return compiled


# AVX2 has 16 registers, and it takes at least 8 independent sums to keep both multiply-add units busy.
_twelve, _ten, _four, _one = _block_of(12), _block_of(10), _block_of(4), _block_of(1)


@inlined
def weighted_sums(weights: Floats, gene: int, values: Floats, source: int, inputs: int, target: int, sums: int) -> None:
    """Multiply `inputs` rows of values from `source` by the matrix at `gene`, add its biases, and store at `target`."""
    done = 0
    while done < sums:
        left = sums - done
        if left % 10 == 0 or left == 11:
            _ten(weights, gene + done, sums, values, source, inputs, target + done)
            done += 10
        elif left >= 12:
            _twelve(weights, gene + done, sums, values, source, inputs, target + done)
            done += 12
        elif left >= 4:
            _four(weights, gene + done, sums, values, source, inputs, target + done)
            done += 4
        else:
            _one(weights, gene + done, sums, values, source, inputs, target + done)
            done += 1
