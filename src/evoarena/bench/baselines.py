"""Baselines: a population's forward pass over whole episodes, as one would write it with NumPy or JAX."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evoarena.brains.network import Dense, Lstm, Network
from evoarena.kernels.lanes import Floats

Pass = Callable[[], Any]


def _step(xp: Any, network: Network, matrices: list[Any], memory: list[Any], x: Any) -> tuple[list[Any], Any]:
    def sigmoid(z: Any) -> Any:
        return 1 / (1 + xp.exp(-z))

    remembered: list[Any] = []
    for layer, matrix in zip(network.layers, matrices, strict=True):
        weights = matrix[..., :-1, :]
        bias = matrix[..., -1:, :] if x.ndim > 1 else matrix[-1]
        if isinstance(layer, Dense):
            z = x @ weights + bias
            names = np.array(layer.unit_activations)
            mixed = layer.activation != "tanh"
            x = (
                xp.where(names == "tanh", xp.tanh(z), xp.where(names == "sigmoid", sigmoid(z), z))
                if mixed
                else xp.tanh(z)
            )
        else:
            h, c = memory[len(remembered)]
            gates = xp.concatenate([x, h], axis=-1) @ weights + bias
            input_gate, forget_gate, candidate, output_gate = xp.split(gates, 4, axis=-1)
            c = sigmoid(forget_gate) * c + sigmoid(input_gate) * xp.tanh(candidate)
            x = sigmoid(output_gate) * xp.tanh(c)
            remembered.append((x, c))
    return remembered, x


def _blank_memory(xp: Any, network: Network, shape: tuple[int, ...]) -> list[Any]:
    return [(xp.zeros((*shape, layer.units), np.float32),) * 2 for layer in network.layers if isinstance(layer, Lstm)]


def _stacked(network: Network, genomes: Floats) -> list[Any]:
    return [np.stack(matrices) for matrices in zip(*map(network.matrices, genomes), strict=True)]


def numpy_pass(network: Network, genomes: Floats, inputs: Floats) -> Pass:
    """Make the pass in NumPy. Its `inputs` and its outputs have the shape (networks, steps, episodes, channels)."""
    matrices = _stacked(network, genomes)

    def run() -> Any:
        memory = _blank_memory(np, network, (len(genomes), inputs.shape[2]))
        outputs = []
        for step in range(inputs.shape[1]):
            memory, output = _step(np, network, matrices, memory, inputs[:, step])
            outputs.append(output)
        return np.stack(outputs, axis=1)

    return run


def jax_pass(network: Network, genomes: Floats, inputs: Floats) -> Pass:
    """Make the pass in JAX, with jit, vmap and scan, in float32. All data is put on the device beforehand."""
    import jax
    import jax.numpy as jnp

    def episode(matrices: list[Any], xs: Any) -> Any:
        memory = _blank_memory(jnp, network, xs.shape[1:-1])
        return jax.lax.scan(lambda memory, x: _step(jnp, network, matrices, memory, x), memory, xs)[1]

    with jax.default_device(jax.devices("cpu")[0]):
        compiled = jax.jit(jax.vmap(episode))
        arguments = jax.device_put((_stacked(network, genomes), inputs[:, :, 0] if inputs.shape[2] == 1 else inputs))
    return lambda: compiled(*arguments).block_until_ready().reshape(*inputs.shape[:3], -1)
