"""One page's life world: a new one, or a copy of a run's that goes on from its newest checkpoint."""

import collections
import dataclasses
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from evoarena.errors import InputError
from evoarena.runs.metrics import MetricsTail, Row
from evoarena.viewer.library import Library
from evoarena.viewer.life import scenes
from evoarena.viewer.life.colouring import COLOURS, Colouring
from evoarena.viewer.stream import Command, Json, Name, Session
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.life.creatures import USUAL_COUNT, caught
from evoarena.worlds.life.settings import Preset, settings_of
from evoarena.worlds.life.simulation import Simulation

TICK_SECONDS = 1 / 20
_HURRIED_TICKS = 25
_POINTS, _RECENT_POINTS = 400, 60
_RECENT_TICKS = 10  # between the points of the energy gathered
_REACH = 4  # cells from a click, within which a creature is picked


class Create(Command):
    type: Literal["create"]
    preset: Preset
    terrain: Literal["uniform", "generated"] | None
    seed: int | None = Field(ge=0, lt=2**53)


class Open(Command):
    type: Literal["open"]
    run: Name


class Look(Command):
    type: Literal["look"]
    layer: Literal["species", "energy", "food", "signals", "actions"]
    hurries: bool


class Pick(Command):
    """Follow the creature nearest to a cell, or nobody."""

    type: Literal["pick"]
    at: tuple[Annotated[int, Field(ge=-9999, le=9999)], Annotated[int, Field(ge=-9999, le=9999)]] | None


class Scramble(Command):
    """Have others' marks read swapped, or again as the world had them."""

    type: Literal["scramble"]
    is_on: bool


class Keep(Command):
    """Ask for a file of the followed creature, or of its species."""

    type: Literal["keep"]
    whole_species: bool


_Commands = Create | Open | Look | Pick | Scramble | Keep


class LifeSession(Session):
    COMMANDS = TypeAdapter(Annotated[_Commands, Field(discriminator="type")])

    def __init__(self, library: Library, _: Trainer) -> None:
        super().__init__()
        self._library, self._look = library, Look(type="look", layer="species", hurries=True)
        self._world: Simulation | None = None
        self._history: list[Row] = []
        self._charted, self._colouring = -1, Colouring()
        self._recent: collections.deque[Row] = collections.deque(maxlen=_RECENT_POINTS)
        self._own_marks, self._followed_species = "intact", 0
        self._followed: tuple[int, int] | None = None  # a slot, and the id that it had

    def handle(self, command: _Commands) -> None:
        if isinstance(command, Create):
            seed = self._library.seed if command.seed is None else command.seed
            chosen = command.model_dump(include={"preset", "terrain"}, exclude_none=True)
            self._begin(Simulation(settings_of(chosen | {"seed": seed})), [])
        elif isinstance(command, Open):
            world = Simulation.load(path := self._library.path(command.run))
            self._begin(world, [row for row in MetricsTail(path, _POINTS).rows() if row.get("tick", 0) <= world.tick])
        elif isinstance(command, Look):
            self._look = command
        elif self._world and isinstance(command, Scramble):
            self._world = self._world.fork(marks="swapped" if command.is_on else self._own_marks)
        elif self._world and isinstance(command, Keep):
            self._keep(self._world, command.whole_species)
        elif self._world and isinstance(command, Pick):
            self._followed = _nearest(self._world, *command.at) if command.at else None
        self.changed = self._world is not None

    def _begin(self, world: Simulation, history: list[Row]) -> None:
        self._world, self._history, self._charted, self._followed = world, history, -1, None
        self._colouring, self._own_marks = Colouring(), world.settings.marks
        self._recent.clear()
        if world.is_extinct and self._last_census_tick < world.tick:
            self._record(world.newest_census())
        self.outbox.append(scenes.world_scene(world))
        self.poll()

    @property
    def _last_census_tick(self) -> int:
        return int(self._history[-1].get("tick", 0)) if self._history else 0

    def step(self) -> float:
        if (world := self._world) and not world.is_extinct:
            for _ in range(_HURRIED_TICKS if self._look.hurries and world.status == "seeding" else 1):
                world.step()
                if world.tick % _RECENT_TICKS == 0:
                    is_scrambled = world.settings.marks == "swapped"
                    self._recent.append({"tick": world.tick, "grown": world.tally["grown"], "scrambled": is_scrambled})
                if world.has_fresh_census or world.is_extinct:
                    self._record(world.newest_census())
                if world.is_extinct:
                    break
            self.changed = True
        return TICK_SECONDS

    def _keep(self, world: Simulation, whole_species: bool) -> None:
        if not self._followed:
            raise InputError("click a creature first")
        name, number = ("species", self._followed_species) if whole_species else ("creature", self._followed[1])
        species, creature = (number, None) if whole_species else (None, number)
        group = caught(world, species, creature, USUAL_COUNT, lambda _: None)
        group = dataclasses.replace(group, settings=group.settings.model_copy(update={"marks": self._own_marks}))
        self.outbox.append(
            {"type": "file", "name": f"{name}-{number}.json", "text": group.text(), "count": len(group.brains)}
        )

    def _record(self, row: Row) -> None:
        """When it is full, the history loses the point that leaves the smallest gap."""
        self._history.append(row)
        while len(self._history) > _POINTS:
            ticks = np.array([row.get("tick", 0) for row in self._history])
            del self._history[1 + int((ticks[2:] - ticks[:-2]).argmin())]

    def poll(self) -> None:
        """Colours change only here, so that the map and the list of species agree."""
        if not (world := self._world) or self._last_census_tick == self._charted:
            return
        self._charted, largest = self._last_census_tick, world.species()[:COLOURS]
        self._colouring.update([one.id for one in largest])
        columns = self._history[-1] if self._history else {}
        curves = {column: [row.get(column) for row in self._history] for column in columns}
        species = [
            dataclasses.asdict(one) | {"diet": one.diet, "shade": int(self._colouring.shades(one.id))}
            for one in largest
        ]
        self.outbox.append({"type": "census", "curves": curves, "species": species})
        self.changed = True

    def frame(self) -> Json:
        world, followed, own_id = self._world, None, None
        assert world
        if self._followed:
            slot, own_id = self._followed
            is_alive = world.arrays.is_alive[slot] and world.arrays.creatures[slot]["id"] == own_id
            followed = scenes.creature_scene(world, slot, self._colouring) if is_alive else "died"
            self._followed_species = (
                int(world.arrays.creatures[slot]["species"]) if is_alive else self._followed_species
            )
        state = {"tick": world.tick, "status": world.status, "population": world.population}
        state |= {"marksRead": world.settings.marks, "reseedings": world.reseedings}
        state |= {"gathering": scenes.gathering_scene(self._recent)}
        scene = scenes.creatures_scene(world, self._look.layer, self._colouring)
        return state | {"followed": followed, "followedId": own_id} | scene


def _nearest(world: Simulation, x: int, y: int) -> tuple[int, int] | None:
    slots = np.flatnonzero(world.arrays.is_alive)
    rows, columns = np.divmod(world.arrays.creatures["cell"][slots], world.settings.width)
    distances = np.hypot(columns - x, rows - y)
    if not (distances <= _REACH).any():
        return None
    return (slot := int(slots[distances.argmin()])), int(world.arrays.creatures[slot]["id"])
