"""A team's networks at the controls. The Python export holds these functions as they are."""

from collections.abc import Sequence

import numpy as np

from evoarena.exports.portable import Doubles, Ints
from evoarena.worlds.pods.team.pilot import Pilot


def think(layers: Sequence[Doubles], senses: Doubles) -> Doubles:
    """A layer is a matrix with a row for each input, and a last row of biases."""
    for matrix in layers[:-1]:
        senses = np.tanh(senses @ matrix[:-1] + matrix[-1])
    return np.asarray(senses @ layers[-1][:-1] + layers[-1][-1])


def as_lines(moves: Ints) -> list[str]:
    words = {-1: "SHIELD", -2: "BOOST"}
    return [f"{x} {y} {words.get(thrust, thrust)}" for x, y, thrust in moves.reshape(2, 3).tolist()]


def answer(pilot: Pilot, networks: Sequence[Sequence[Doubles]], pods: Sequence[Sequence[int]]) -> list[str]:
    """`networks` are the racer's and the blocker's."""
    for pod, numbers in enumerate(pods):
        pilot.see(pod, *numbers)
    actions = map(think, networks, pilot.sense().reshape(2, -1))
    return as_lines(pilot.steer(np.concatenate([*actions])))
