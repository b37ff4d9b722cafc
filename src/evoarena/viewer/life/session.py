"""One page's life world: a new one, or a copy of a run's that goes on from its newest checkpoint."""

import dataclasses
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from evoarena.runs.metrics import MetricsTail, Row
from evoarena.viewer.library import Library
from evoarena.viewer.life import scenes
from evoarena.viewer.life.colouring import COLOURS, Colouring
from evoarena.viewer.stream import Command, Json, Name, Session
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.life.settings import settings_of
from evoarena.worlds.life.simulation import Simulation

TICK_SECONDS = 1 / 20
_HURRIED_TICKS = 25
_POINTS = 400
_REACH = 4  # cells from a click, within which a creature is picked


class Create(Command):
    type: Literal["create"]
    preset: Literal["classic", "predators"]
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


class LifeSession(Session):
    COMMANDS = TypeAdapter(Annotated[Create | Open | Look | Pick, Field(discriminator="type")])

    def __init__(self, library: Library, _: Trainer) -> None:
        super().__init__()
        self._library, self._look = library, Look(type="look", layer="species", hurries=True)
        self._world: Simulation | None = None
        self._history: list[Row] = []
        self._charted, self._colouring = -1, Colouring()
        self._followed: tuple[int, int] | None = None  # a slot, and the id that it had

    def handle(self, command: Create | Open | Look | Pick) -> None:
        if isinstance(command, Create):
            seed = self._library.seed if command.seed is None else command.seed
            chosen = command.model_dump(include={"preset", "terrain"}, exclude_none=True)
            self._begin(Simulation(settings_of(chosen | {"seed": seed})), [])
        elif isinstance(command, Open):
            world = Simulation.load(path := self._library.path(command.run))
            self._begin(world, [row for row in MetricsTail(path, _POINTS).rows() if row.get("tick", 0) <= world.tick])
        elif isinstance(command, Look):
            self._look = command
        elif self._world:
            self._followed = _nearest(self._world, *command.at) if command.at else None
        self.changed = self._world is not None

    def _begin(self, world: Simulation, history: list[Row]) -> None:
        self._world, self._history, self._charted, self._followed = world, history, -1, None
        self._colouring = Colouring()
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
                if world.has_fresh_census or world.is_extinct:
                    self._record(world.newest_census())
                if world.is_extinct:
                    break
            self.changed = True
        return TICK_SECONDS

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
        state = {"tick": world.tick, "status": world.status, "population": world.population}
        scene = scenes.creatures_scene(world, self._look.layer, self._colouring)
        return state | {"followed": followed, "followedId": own_id} | scene


def _nearest(world: Simulation, x: int, y: int) -> tuple[int, int] | None:
    slots = np.flatnonzero(world.arrays.is_alive)
    rows, columns = np.divmod(world.arrays.creatures["cell"][slots], world.settings.width)
    distances = np.hypot(columns - x, rows - y)
    if not (distances <= _REACH).any():
        return None
    return (slot := int(slots[distances.argmin()])), int(world.arrays.creatures[slot]["id"])
