"""Saving creatures' brains to a file, and releasing them into any world."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from evoarena.errors import InputError, Notify, naming
from evoarena.files import MEGABYTE, StrPath, check_version, read_document
from evoarena.runs.outputs import Output
from evoarena.runs.storage.forms import Form, Number, validated
from evoarena.worlds.life.genetics.variation import mutate_newborns
from evoarena.worlds.life.life_settings import LifeSettings, settings_of
from evoarena.worlds.life.rules.lifecycle import introduce
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.storage.packing import widened
from evoarena.worlds.life.world_arrays import INPUTS, NOBODY, OUTPUTS

VERSION = 1
SIZE_LIMIT = 64 * MEGABYTE
USUAL_COUNT = 200
MOST_SAVED = 1000
_FORMAT = "evoarena-creatures"

LinkList = Sequence[tuple[int, int, int, float]]
"""A brain as a list of links, each (layer, source, target, weight)."""


class _File(Form):
    settings: dict[str, Any]
    brains: Annotated[list[list[Annotated[list[Number], Field(min_length=4, max_length=4)]]], Field(min_length=1)]


@dataclass(frozen=True)
class Creatures:
    """Brains, and the settings of the world that they evolved in."""

    brains: list[LinkList]
    settings: LifeSettings

    @classmethod
    def read(cls, file: StrPath) -> "Creatures":
        document = read_document(path := Path(file), kind="creatures", limit=SIZE_LIMIT)
        check_version(path, document, VERSION)
        stored = validated(_File, document, str(path))
        with naming(path):
            settings = LifeSettings.parse(stored.settings)
            return cls([checked_brain(brain, settings) for brain in stored.brains], settings)

    def text(self) -> str:
        head = json.dumps({"format": _FORMAT, "version": VERSION, "settings": self.settings.plain()})
        brains = ",\n".join(json.dumps(brain, separators=(",", ":")) for brain in self.brains)
        return f'{head[:-1]}, "brains": [\n{brains}\n]}}\n'

    def write(self, out: StrPath, *, force: bool, notify: Notify) -> None:
        Output(out, [".json"], mark=_FORMAT.encode(), force=force).write(self.text(), notify)


def checked_brain(links: Iterable[Sequence[Any]], settings: LifeSettings) -> LinkList:
    """The links as a brain. Raises InputError unless a world with these settings can hold that brain."""
    given = list(links)
    nodes = (range(INPUTS), range(settings.middle_nodes), range(OUTPUTS))
    ends = {tuple(link[:3]) for link in given}
    counts = [sum(link[0] == n for link in given) for n in (0, 1)]
    fits = all(n in (0, 1) and a in nodes[int(n)] and b in nodes[int(n) + 1] for n, a, b in ends)
    if not fits or len(ends) < len(given) or not 1 <= min(counts) <= max(counts) <= settings.max_connections:
        raise InputError(
            f"a brain has 1 to {settings.max_connections} distinct links in each layer, between nodes that exist"
        )
    if not all(abs(link[3]) < 1e30 for link in given):
        raise InputError("a link's weight must be a finite number")
    return [(int(layer), int(source), int(target), float(weight)) for layer, source, target, weight in given]


def brain_of(world: Simulation, slot: int) -> LinkList:
    """A creature's links. Each weight has the fewest digits that read back as exactly the same float32."""
    links = world.arrays.links[slot, : world.arrays.creatures[slot]["links"]]
    ends = links[["layer", "source", "target"]].tolist()
    return [(n, a, b, float(str(weight))) for (n, a, b), weight in zip(ends, links["weight"], strict=True)]


def sample_creatures(
    world: Simulation, species: int | None, creature: int | None, count: int, notify: Notify
) -> Creatures:
    """Take one creature, or up to `count` from a species or the whole population, evenly spread in order of birth."""
    if not 1 <= count <= MOST_SAVED:
        raise InputError(f"count must be 1 to {MOST_SAVED:,}, not {count}")
    mutate_newborns(world.arrays)
    slots = np.flatnonzero(world.arrays.is_alive)
    for name, field, wanted in (("species", "species", species), ("creature", "id", creature)):
        if wanted is not None and not len(slots := slots[world.arrays.creatures[field][slots] == wanted]):
            largest = ", ".join(str(one.id) for one in world.species()[:5]) or "none"
            raise InputError(f"no {name} {wanted} is alive at tick {world.tick}; the largest species are {largest}")
    if not world.population:
        raise InputError(f"nobody is alive at tick {world.tick}")
    slots = slots[np.argsort(world.arrays.creatures["id"][slots])]
    if len(slots) > count:
        notify(f"Taking {count} of {len(slots):,} creatures.")
        slots = slots[np.linspace(0, len(slots) - 1, count).round().astype(int)]
    return Creatures([brain_of(world, slot) for slot in slots.tolist()], world.settings)


def settings_needed(groups: Iterable[Creatures]) -> dict[str, int]:
    """The least `middle_nodes` and `max_connections` that hold the groups' brains."""
    brains = [np.array(brain, int) for group in groups for brain in group.brains]
    return {
        "middle_nodes": max(int(np.where(brain[:, 0], brain[:, 1], brain[:, 2]).max()) for brain in brains) + 1,
        "max_connections": max(int(np.bincount(brain[:, 0]).max()) for brain in brains),
    }


def settings_for(groups: Sequence[Creatures], changes: Mapping[str, Any]) -> LifeSettings:
    """The settings of a world without seeding that has room for the groups' brains.

    They are the first group's, or those of a preset that `changes` names, with `changes` applied.
    """
    base = {} if "preset" in changes else groups[0].settings.plain()
    values = settings_of({**base, "seeding_count": 0, **changes}).plain()
    needed = {key: max(least, values[key]) for key, least in settings_needed(groups).items() if key not in changes}
    return settings_of(values | needed)


def free_cells(world: Simulation) -> NDArray[np.int64]:
    ground = world.arrays.ground
    return np.flatnonzero((ground["occupant"] == NOBODY) & (ground["cost"] >= 0))


def place_creature(world: Simulation, brain: LinkList, cell: int, energy: float) -> int:
    """Add a creature with a checked brain. Gives its slot, or NOBODY if the cell is not free or the world is full."""
    arrays = world.arrays = widened(world.arrays, len(brain))
    arrays.scratch.draft[: len(brain)] = [(weight, *ends, 0) for *ends, weight in brain]
    before = world.population
    world.make_room()
    introduce(arrays, cell, float(energy), len(brain))
    return NOBODY if world.population == before else int(arrays.ground["occupant"][cell])


def release(
    world: Simulation, group: Creatures, count: int | None, cells: NDArray[np.int64], rng: np.random.Generator
) -> list[int]:
    """Place creatures on some of the free `cells` as one new species, with the brains in turn. Gives their slots."""
    settings = world.settings
    if short := [f"{key}={least}" for key, least in settings_needed([group]).items() if least > getattr(settings, key)]:
        raise InputError(f"these brains need a world with at least {' and '.join(short)}")
    room = min(len(cells), settings.max_population - world.population)
    if not room:
        raise InputError(f"the world is full, with {world.population:,} creatures")
    if not 1 <= (count := min(USUAL_COUNT, room) if count is None else count) <= room:
        raise InputError(f"count must be from 1 to the {room:,} creatures that there is room for, not {count}")
    slots = [
        place_creature(world, group.brains[number % len(group.brains)], cell, settings.seeding_energy)
        for number, cell in enumerate(rng.choice(cells, count, replace=False).tolist())
    ]
    creatures = world.arrays.creatures
    creatures["species"][slots] = species = creatures["id"][slots[0]]
    world.arrays.lineage["species"][creatures["lineage_row"][slots]] = species
    return slots
