import numpy as np
import pytest

from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import load, store
from evoarena.kernels.maths import decay, log, sigmoid, tanh


@entry_point
def apply_all(values, results):
    for row in range(len(values)):
        store(results[0], row, tanh(load(values, row)))
        store(results[1], row, sigmoid(load(values, row)))
        store(results[2], row, decay(load(values, row)))
        store(results[3], row, log(load(values, row)))


@pytest.mark.parametrize(
    ("index", "twin", "low", "high", "tolerance"),
    [
        (0, np.tanh, -30, 30, 2e-6),
        (1, lambda x: 1 / (1 + np.exp(-x)), -60, 60, 2e-6),
        (2, lambda x: np.exp(-x), 0, 100, 1e-5),
        (3, np.log, 1 / 8, 8, 2e-4),
    ],
)
def test_function_matches_numpy(index, twin, low, high, tolerance):
    values = np.linspace(low, high, 80_000, dtype=np.float32).reshape(-1, 8)
    results = np.zeros((4, *values.shape), np.float32)
    apply_all(values, results)
    assert np.abs(results[index] - twin(values.astype(float))).max() < tolerance


def test_gates_saturate_exactly():
    values = np.array([[-np.inf, -1e9, -40, -20, 20, 40, 1e9, np.inf]], np.float32)
    results = np.zeros((4, 1, 8), np.float32)
    apply_all(values, results)
    assert results[1, 0].tolist() == [0] * 4 + [1] * 4
