"""Elementary functions on lanes. The C library's take one value at a time and would cost more than a network."""

from evoarena.kernels.compiler import inlined
from evoarena.kernels.lanes import Lanes, Mask, Value, maximum, minimum, multiply_add, sqrt, where

# A minimax fit of tanh(x) / x as a ratio of cubics in x². x is clipped where the fitted tanh reaches 1, so that an
# LSTM's open forget gate forgets nothing.
_NUMERATOR = 0.999995687, 0.123021694, 0.00227697691, 3.92995602e-06
_DENOMINATOR = 1.0, 0.456340177, 0.0210721237, 0.000142349541
_SATURATED = 7.046875
_HALVED_NUMERATOR = _NUMERATOR[0] / 4, _NUMERATOR[1] / 16, _NUMERATOR[2] / 64, _NUMERATOR[3] / 256
_HALVED_DENOMINATOR = _DENOMINATOR[0], _DENOMINATOR[1] / 4, _DENOMINATOR[2] / 16, _DENOMINATOR[3] / 64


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
    """Give the length of a vector. It is never quite 0, so it is safe to divide by."""
    return sqrt(x * x + y * y + 1e-12)


@inlined
def _cubic(x: Lanes, terms: tuple[float, float, float, float]) -> Lanes:
    return multiply_add(multiply_add(multiply_add(terms[3], x, terms[2]), x, terms[1]), x, terms[0])


@inlined
def tanh(value: Lanes) -> Lanes:
    """Approximate tanh to within 1e-6."""
    x = clip(value, -_SATURATED, _SATURATED)
    return x * _cubic(x * x, _NUMERATOR) / _cubic(x * x, _DENOMINATOR)


@inlined
def sigmoid(value: Lanes) -> Lanes:
    """Compute (1 + tanh(value / 2)) / 2, with the halvings folded into the terms."""
    x = clip(value, -2 * _SATURATED, 2 * _SATURATED)
    return x * _cubic(x * x, _HALVED_NUMERATOR) / _cubic(x * x, _HALVED_DENOMINATOR) + 0.5


@inlined
def decay(value: Lanes) -> Lanes:
    """Approximate exp(−value) to within 1e-5, for value ≥ 0."""
    x = minimum(value, 32.0) * (1 / 32)
    root = 1.0 - x * (1.0 - x * (0.5 - x * (1 / 6 - x * (1 / 24))))
    for _ in range(5):
        root = root * root
    return root


@inlined
def log(value: Lanes) -> Lanes:
    """Approximate the natural logarithm: to within 1e-5 from 1/64 to 64, and to within 1e-3 from 1/4096 to 4096."""
    root = sqrt(sqrt(sqrt(value)))
    z = (root - 1.0) / (root + 1.0)
    u = z * z
    return 16.0 * z * (1.0 + u * (1 / 3 + u * (1 / 5 + u * (1 / 7 + u * (1 / 9)))))
