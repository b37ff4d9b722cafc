"""Untrained agents with encoders, and senses for them. No game is compiled."""

import numpy as np

from evoarena import Agent, Dense
from evoarena.brains.controls import Choice
from evoarena.games.networks import network_for
from evoarena.games.senses import Entities, Grid, flattened
from evoarena.games.spec import Spec

SHAPES = {
    "plain": (["a", "b", "c"], ["steer", Choice("gear", 3), Choice("horn", 2)], "tanh"),
    "board": (["turn", Grid("board", 3, 4, kinds=3), "clock"], ["aim", Choice("cell", 25), "force"], "relu"),
    "only cells": ([Grid("board", 3, 3, planes=2)], [Choice("cell", 9)], "relu"),
    "crowd": ([Entities("people", 4, ["x", "y"]), Grid("view", 5, 17, planes=2)], [Choice("go", 4)], "tanh"),
    "large": ([Grid("view", 15, 16)], ["go"], "relu"),
}


def shaped(name):
    senses, actions, activation = SHAPES[name]
    names, structures = flattened(senses)
    spec = Spec(name=name, senses=names, structures=structures, actions=tuple(actions), max_steps=9)
    return spec, network_for(spec, [Dense(7, activation), Dense(5, activation)])


def random_senses(spec, count, rng):
    senses = rng.uniform(-1, 1, (count, len(spec.senses)))
    for structure in spec.structures:
        own = senses[:, structure.senses]
        if isinstance(structure.shape, Entities):
            own[:, ::3] = own[:, ::3] > -0.3
        elif structure.shape.kinds:
            own[:] = rng.integers(3, size=own.shape)
    return senses.astype(np.float32)


def agent_of(name, rng):
    spec, network = shaped(name)
    names = {"senses": spec.senses, "actions": spec.outputs, "controls": spec.actions}
    return spec, Agent(
        world="custom", network=network, genome=network.random_genome(rng), decisions_per_second=1, **names
    )
