"""The messages that describe a life world to the page. web/src/life/protocol.ts has their types."""

import base64
import itertools

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from evoarena.viewer.stream import Json, numbers
from evoarena.worlds.life.lineage import ancestors
from evoarena.worlds.life.senses import CELL_FLOATS, FIELD_FLOATS, FIELDS, SENSES, VIEW
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.state import ACTIONS, NOBODY, OUTPUTS

OUTPUT_NAMES = (*ACTIONS, "signal_a", "signal_b", "spare_a", "spare_b")
_RECENT_ANCESTORS, _ANCESTORS = 4, 9


def _packed(values: ArrayLike, dtype: DTypeLike = np.uint8) -> str:
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()


def _sense_name(field: str, ahead: int, left: int) -> str:
    ways = [
        f"{abs(n)} {more if n > 0 else less}"
        for n, more, less in ((ahead, "ahead", "behind"), (left, "left", "right"))
        if n
    ]
    return "random" if field == "noise" else f"{field.replace('_', ' ')}, {' '.join(ways) or 'here'}"


def world_scene(world: Simulation) -> Json:
    """A cell's ground is 0 for a wall, and else 1 to 255 for its food."""
    ground, settings = world.realm.ground, world.settings.plain()
    food = 1 + 254 * ground["food"] / max(settings["max_food"], 1e-9)
    return {
        "type": "world",
        **{key: settings[key] for key in ("width", "height", "preset", "seed")},
        "ground": _packed(np.where(ground["cost"] < 0, 0, food)),
        "senses": [_sense_name(*sense) for sense in SENSES],
        "outputs": OUTPUT_NAMES,
    }


def creatures_scene(world: Simulation, layer: str) -> Json:
    """Each creature's `shade` is a byte, whose meaning depends on the layer."""
    living, ground = world.living, world.realm.ground
    if layer == "species":
        shades = living["species"] % 251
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
    return scene | {"layer": layer, "marks": marks}


def creature_scene(world: Simulation, slot: int) -> Json:
    """What one creature senses now, what its brain makes of that, and where it came from."""
    realm, sight = world.realm, world.sight
    creature = realm.creatures[slot]
    places = creature["cell"] * CELL_FLOATS - sight.corner + sight.offsets[creature["facing"]].astype(int)
    inputs, cells = sight.values[places], places[1 : 1 + VIEW] - FIELD_FLOATS["food"]
    links = realm.links[slot, : creature["live_links"]]
    first, second = links[: creature["sensing_links"]], links[creature["sensing_links"] :]
    middles = np.tanh(0.5 * np.bincount(first["middle"], first["weight"] * inputs[first["source"]]))
    outputs = np.bincount(second["target"], second["weight"] * middles[second["middle"]], OUTPUTS)
    line = list(itertools.islice(ancestors(realm.lineage, creature["lineage_row"]), 5000))
    older = line[_RECENT_ANCESTORS:]
    picks = np.unique(
        np.linspace(0, len(older) - 1, min(len(older), _ANCESTORS - _RECENT_ANCESTORS)).round().astype(int)
    )
    return {
        **{
            name: creature[name].item() for name in ("id", "cell", "facing", "energy", "generation", "species", "links")
        },
        "age": world.tick - int(creature["born"]),
        "view": {field: numbers(sight.values[cells + FIELD_FLOATS[field]], 2) for field in FIELDS},
        "inputs": numbers(inputs, 2),
        "middles": numbers(middles, 2),
        "outputs": numbers(outputs, 2),
        "sensing": numbers(first[["source", "middle", "weight"]].tolist(), 1),
        "driving": numbers(second[["middle", "target", "weight"]].tolist(), 1),
        "ancestors": line[:_RECENT_ANCESTORS] + [older[pick] for pick in picks],
    }
