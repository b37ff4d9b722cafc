"""Elementary functions on lanes. The C library's take one value at a time and would cost more than a network."""

from evoarena.kernels.compiler import inlined
from evoarena.kernels.lanes import Lanes, Mask, Value, maximum, minimum, multiply_add, sqrt, where


@inlined
def clip(value: Lanes, low: Value, high: Value) -> Lanes:
    """Keep the value between two bounds. NaN becomes `low`."""
    return minimum(maximum(value, low), high)


@inlined
def one_if(mask: Mask) -> Lanes:
    """1 where the mask holds, else 0."""
    return where(mask, 1.0, 0.0)


@inlined
def length(x: Lanes, y: Lanes) -> Lanes:
    """The length of a vector, never quite 0, so that it is safe to divide by."""
    return sqrt(x * x + y * y + 1e-12)


@inlined
def tanh(value: Lanes) -> Lanes:
    """A minimax rational fit, within 1e-6. Like the real one it reaches ±1, so an open forget gate forgets nothing."""
    x = clip(value, -9.0, 9.0)
    u = x * x
    above = multiply_add(multiply_add(multiply_add(3.92995602e-06, u, 0.00227697691), u, 0.123021694), u, 0.999995687)
    below = multiply_add(multiply_add(multiply_add(0.000142349541, u, 0.0210721237), u, 0.456340177), u, 1.0)
    return clip(x * above / below, -1.0, 1.0)


@inlined
def sigmoid(value: Lanes) -> Lanes:
    return multiply_add(tanh(0.5 * value), 0.5, 0.5)


@inlined
def decay(value: Lanes) -> Lanes:
    """exp(−value) for value ≥ 0, within 1e-5."""
    x = minimum(value, 32.0) * (1 / 32)
    root = 1.0 - x * (1.0 - x * (0.5 - x * (1 / 6 - x * (1 / 24))))
    for _ in range(5):
        root = root * root
    return root


@inlined
def log(value: Lanes) -> Lanes:
    """The natural logarithm of a value from 1/8 to 8, within 1e-4."""
    root = sqrt(value)
    z = (root - 1.0) / (root + 1.0)
    u = z * z
    return 4.0 * z * (1.0 + u * (1 / 3 + u * (1 / 5 + u * (1 / 7 + u * (1 / 9)))))
