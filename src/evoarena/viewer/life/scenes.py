"""The messages that describe a life world to the page. web/src/life/protocol.ts has their types."""

import base64
import collections
import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from evoarena.viewer.life.colouring import Colouring
from evoarena.viewer.stream import Json, numbers
from evoarena.worlds.life.genetics.lineage import ancestors
from evoarena.worlds.life.rules.inputs import FIELDS, SELF, SENSES, VIEW
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.world_arrays import ACTIONS, NOBODY, OUTPUTS, Records

OUTPUT_NAMES = (*ACTIONS, "signal_a", "signal_b", "spare_a", "spare_b")
_RECENT_ANCESTORS = 4
_ANCESTORS = 9


def _packed(values: ArrayLike, dtype: DTypeLike = np.uint8) -> str:
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()


def _sense_name(field: str, ahead: int, left: int, is_food_hidden: bool) -> str:
    if field == "food" and is_food_hidden:
        return "taste"
    ways = [
        f"{abs(n)} {more if n > 0 else less}"
        for n, more, less in ((ahead, "ahead", "behind"), (left, "left", "right"))
        if n
    ]
    return "random" if field == "noise" else f"{field.replace('_', ' ')}, {' '.join(ways) or 'here'}"


def _ground(world: Simulation) -> str:
    """A cell is 0 for a wall, 1 for poison, and else 2 to 255 for its food."""
    ground = world.arrays.ground
    food = 2 + 253 * np.minimum(ground["food"] / max(world.settings.max_food, 1e-9), 1)
    return _packed(np.select([ground["cost"] < 0, ground["food"] < 0], [0, 1], food))


def world_scene(world: Simulation) -> Json:
    settings = world.settings.plain()
    return {
        "type": "world",
        **{key: settings[key] for key in ("width", "height", "preset", "seed", "marks")},
        "hidesFood": world.settings.hidden_food,
        "hasCalls": world.settings.mark_reach > 0,
        "ground": _ground(world),
        "senses": [_sense_name(*sense, world.settings.hidden_food) for sense in SENSES],
        "outputs": OUTPUT_NAMES,
    }


def creatures_scene(world: Simulation, layer: str, colouring: Colouring) -> Json:
    """The creatures on the map. Each has a `shade`: a byte for its species, action or energy, by the layer."""
    living = world.living
    ground = world.arrays.ground
    shades: NDArray[Any]
    if layer == "species":
        shades = colouring.shades(living["species"])
    elif layer == "actions":
        shades = np.where(living["action"] == NOBODY, len(ACTIONS), living["action"])
    else:
        shades = 255 * np.log1p(living["energy"]) / np.log1p(world.settings.max_energy)
    scene = {
        "cells": _packed(living["cell"], "<u4"),
        "facings": _packed(living["facing"]),
        "shades": _packed(shades.clip(0, 255)),
    }
    marks = (
        _packed(127.5 * (1 + np.column_stack([ground["signal_a"], ground["signal_b"]]))) if layer == "signals" else None
    )
    return scene | {"layer": layer, "marks": marks, "ground": _ground(world) if world.settings.has_patches else None}


def _sensing_links(links: Records, is_food_hidden: bool) -> list[tuple[int, int, float]]:
    """The links from the inputs. Where food is hidden, all food inputs read the same taste, and are shown as one."""
    weights = collections.defaultdict[tuple[int, int], float](float)
    for source, middle, weight in links[["source", "middle", "weight"]].tolist():
        is_taste = is_food_hidden and SENSES[source][0] == "food"
        weights[1 + SELF if is_taste else source, middle] += weight
    return [(*ends, weight) for ends, weight in weights.items()]


def creature_scene(world: Simulation, slot: int, colouring: Colouring) -> Json:
    """What one creature senses now, what its brain makes of that, and where it came from."""
    arrays = world.arrays
    inputs = world.inputs_of(slot)
    creature = arrays.creatures[slot]
    view = np.append(inputs[1:], 0).reshape(len(FIELDS), VIEW)  # the last cell's signal B is not sensed
    links = arrays.links[slot, : creature["live_links"]]
    first, second = links[: creature["sensing_links"]], links[creature["sensing_links"] :]
    middles = np.tanh(0.5 * np.bincount(first["middle"], first["weight"] * inputs[first["source"]]))
    outputs = np.bincount(second["target"], second["weight"] * middles[second["middle"]], OUTPUTS)
    line = list(itertools.islice(ancestors(arrays.lineage, creature["lineage_row"]), 5000))
    older = line[_RECENT_ANCESTORS:]
    picks = np.unique(
        np.linspace(0, len(older) - 1, min(len(older), _ANCESTORS - _RECENT_ANCESTORS)).round().astype(int)
    )
    shown = line[:_RECENT_ANCESTORS] + [older[pick] for pick in picks]
    return {
        **{
            name: creature[name].item() for name in ("id", "cell", "facing", "energy", "generation", "species", "links")
        },
        "age": world.tick - int(creature["born"]),
        "view": dict(zip(FIELDS, numbers(view, 2), strict=True)),
        "inputs": numbers(inputs, 2),
        "middles": numbers(middles, 2),
        "outputs": numbers(outputs, 2),
        "choice": int(outputs[: len(ACTIONS)].argmax()),
        "sensing": numbers(_sensing_links(first, world.settings.hidden_food), 1),
        "driving": numbers(second[["middle", "target", "weight"]].tolist(), 1),
        "ancestors": [one | {"shade": int(colouring.shades(one["species"]))} for one in shown],
    }
