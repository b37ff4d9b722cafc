"""The pilot's networks, run by the shared forward pass. entry_source.py has an entry's own `Networks` and `think`."""

from typing import NamedTuple

from evoarena.brains.forward import Plan, forward
from evoarena.kernels.compiler import stage
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.pilot.tables import OUTPUT_COUNT, SENSE_COUNT, Pilot


class Networks(NamedTuple):
    plan: Plan
    weights: Floats  # a row for the racer, and one for the blocker
    values: Floats
    inputs: int


@stage
def think(pilot: Pilot, networks: Networks, role: int, rows: int) -> None:
    """Fill the first `rows` rows of `outputs` from those of `senses`, by one role's network."""
    senses, outputs, values = pilot.senses, pilot.outputs, networks.values
    for row in range(rows):
        for sense in range(networks.inputs):
            values[sense, row] = senses[row * SENSE_COUNT + sense]
    first = forward(networks.plan, networks.weights[role], values)
    for row in range(rows):
        for output in range(networks.plan.outputs):
            outputs[row * OUTPUT_COUNT + output] = values[first + output, row]
