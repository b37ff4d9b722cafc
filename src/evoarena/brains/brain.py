"""One network with its weights and its memory, for use from Python."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evoarena.brains.forward import plan_of, run_sequence
from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros


@dataclass(frozen=True)
class LayerState:
    """A layer after a step: its `output` (an LSTM's h), and for an LSTM also `cell` (c) and the `forget` gate."""

    output: Floats
    cell: Floats | None = None
    forget: Floats | None = None


class Brain:
    """A network that can be stepped. It keeps its own copy of the genome, and shares no state with any other."""

    def __init__(self, network: Network, genome: ArrayLike) -> None:
        self.network = network
        self._genome = np.array(genome, np.float32)
        network.matrices(self._genome)  # raises if the length is wrong
        self._plan = plan_of(network)
        self._values = self._plan.new_values()
        self._inputs = aligned_zeros((1, network.inputs, WIDTH))
        self._outputs = aligned_zeros((1, network.outputs, WIDTH))

    def step(self, inputs: ArrayLike, *, out: Floats | None = None) -> Floats:
        """Return the outputs for one vector of inputs, and update any memory. With `out`, no new array is made."""
        if np.shape(inputs) != (self.network.inputs,):
            raise InputError(f"expected {self.network.inputs} inputs, and got an array of shape {np.shape(inputs)}")
        self._inputs[0, :, 0] = inputs
        run_sequence(self._plan, self._genome, self._values, self._inputs, self._outputs)
        if out is None:
            out = np.empty(self.network.outputs, np.float32)
        out[:] = self._outputs[0, :, 0]
        return out

    def reset(self) -> None:
        """Forget everything seen so far."""
        self._values[:] = 0

    def activations(self) -> list[LayerState]:
        """Give a copy of each layer's state after the last step."""
        values = self._values[:, 0].copy()
        program = self.network.program
        cells = {
            update.hidden: (values[update.cell.rows], values[update.gates.rows][update.forget])
            for update in program.cell_updates
        }
        return [LayerState(values[layer.rows], *cells.get(layer, ())) for layer in program.layers]

    def copy(self) -> "Brain":
        """Make an independent brain with the same weights and memory."""
        twin = Brain(self.network, self._genome)
        twin._values[:] = self._values
        return twin

    __copy__ = copy


def warm_up() -> None:
    """Compile the forward pass in this process, where that can be announced, so that workers find it in the cache."""
    Brain(Network(1, [Dense(1)]), [0, 0]).step([0])
