"""The two matrix products of backpropagation, on a tile of samples.

A tile is a table with a row for each of a network's values and a column for each of up to TILE samples. Kernels see it
as vectors of eight columns, so row r begins at vector r × VECTORS. Both products keep twelve sums in registers, which
is enough to keep the processor's multiply-add units busy.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, Lanes, Mask, lane_numbers, load, maximum, multiply_add, spread, store

VECTORS = 24
TILE = VECTORS * WIDTH

Rows = NDArray[np.int64]
"""A list of a tile's rows, each given as the index of its first vector."""

_Three = tuple[Lanes, Lanes, Lanes]


@inlined
def vectors_for(samples: int) -> int:
    """Give the number of vectors that hold so many samples, rounded up to a multiple of 3."""
    return (samples + 3 * WIDTH - 1) // (3 * WIDTH) * 3


@inlined
def holds_sample(vector: int, samples: int) -> Mask:
    """Give the mask of the lanes of a row's vector that are in use, in a tile of so many samples."""
    return lane_numbers() < samples - vector * WIDTH


@inlined
def _load(table: Floats, first: int, second: int, third: int) -> _Three:
    return load(table, first), load(table, second), load(table, third)


@inlined
def _store(table: Floats, first: int, second: int, third: int, values: _Three) -> None:
    store(table, first, values[0])
    store(table, second, values[1])
    store(table, third, values[2])


@inlined
def _plus_product(sums: _Three, values: _Three, factor: Lanes) -> _Three:
    return (
        multiply_add(values[0], factor, sums[0]),
        multiply_add(values[1], factor, sums[1]),
        multiply_add(values[2], factor, sums[2]),
    )


@inlined
def _rectified(values: _Three) -> _Three:
    return maximum(values[0], 0.0), maximum(values[1], 0.0), maximum(values[2], 0.0)


@inlined
def _so_far(table: Floats, first: int, is_added: np.bool_) -> _Three:
    return _load(table, first, first + 1, first + 2) if is_added else (spread(0.0), spread(0.0), spread(0.0))


@kernel
def combine_rows(
    weights: Floats,
    strides: tuple[Any, Any],
    table: Floats,
    sources: Rows,
    targets: Rows,
    vectors: int,
    is_added: np.bool_,
    is_rectified: np.bool_,
) -> None:
    """Set row targets[j] to Σ over k of weights[k × strides[0] + j × strides[1]] × row sources[k].

    If `is_added`, the sum is added to the row. If `is_rectified`, the result goes through relu. Targets are computed
    four at a time, and the last target is repeated to fill the last four.
    """
    last = len(targets) - 1
    step = np.uint64(strides[0])
    end = step * np.uint64(len(sources))
    for j in range(0, len(targets), 4):
        j1, j2, j3 = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        w0, w1 = weights[j * strides[1] :], weights[j1 * strides[1] :]
        w2, w3 = weights[j2 * strides[1] :], weights[j3 * strides[1] :]
        for vector in range(0, vectors, 3):
            t0, t1, t2, t3 = targets[j] + vector, targets[j1] + vector, targets[j2] + vector, targets[j3] + vector
            a, b = _so_far(table, t0, is_added), _so_far(table, t1, is_added)
            c, d = _so_far(table, t2, is_added), _so_far(table, t3, is_added)
            at = k = np.uint64(0)  # unsigned, which spares the test for a negative index
            while at != end:  # LLVM would unroll a loop whose length it knows, and then run out of registers
                source = sources[k] + vector
                values = _load(table, source, source + 1, source + 2)
                a = _plus_product(a, values, spread(w0[at]))
                b = _plus_product(b, values, spread(w1[at]))
                c = _plus_product(c, values, spread(w2[at]))
                d = _plus_product(d, values, spread(w3[at]))
                at += step
                k += np.uint64(1)
            if is_rectified:
                a, b, c, d = _rectified(a), _rectified(b), _rectified(c), _rectified(d)
            _store(table, t0, t0 + 1, t0 + 2, a)
            _store(table, t1, t1 + 1, t1 + 2, b)
            _store(table, t2, t2 + 1, t2 + 2, c)
            _store(table, t3, t3 + 1, t3 + 2, d)


@kernel
def correlate_rows(
    sums: Floats, values: Floats, gradients: Floats, rows: Rows, inputs: int, width: int, vectors: int
) -> None:
    """Add to sums[k × units + j] the products of the values of input k and the gradients of unit j, lane by lane.

    `rows` has `width` entries for each position of a convolution: the rows of its `inputs`, and then of its units.
    """
    units = width - inputs
    for k in range(0, inputs, 3):
        k1, k2 = min(k + 1, inputs - 1), min(k + 2, inputs - 1)
        s0, s1, s2 = k * units, k1 * units, k2 * units
        for j in range(0, units, 4):
            j1, j2, j3 = min(j + 1, units - 1), min(j + 2, units - 1), min(j + 3, units - 1)
            a, b = _load(sums, s0 + j, s1 + j, s2 + j), _load(sums, s0 + j1, s1 + j1, s2 + j1)
            c, d = _load(sums, s0 + j2, s1 + j2, s2 + j2), _load(sums, s0 + j3, s1 + j3, s2 + j3)
            for line in range(0, len(rows), width):
                own, targets = rows[line:], rows[line + inputs :]
                x0, x1, x2 = own[k], own[k1], own[k2]
                g0, g1, g2, g3 = targets[j], targets[j1], targets[j2], targets[j3]
                for vector in range(vectors):
                    read = _load(values, x0 + vector, x1 + vector, x2 + vector)
                    a = _plus_product(a, read, load(gradients, g0 + vector))
                    b = _plus_product(b, read, load(gradients, g1 + vector))
                    c = _plus_product(c, read, load(gradients, g2 + vector))
                    d = _plus_product(d, read, load(gradients, g3 + vector))
            _store(sums, s0 + j, s1 + j, s2 + j, a)
            _store(sums, s0 + j1, s1 + j1, s2 + j1, b)
            _store(sums, s0 + j2, s1 + j2, s2 + j2, c)
            _store(sums, s0 + j3, s1 + j3, s2 + j3, d)
