"""One page's life world: a new one, or a copy of a run's that goes on from its newest checkpoint."""

import dataclasses
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from evoarena.errors import InputError
from evoarena.runs.storage.metrics import MetricsTail, Row
from evoarena.viewer.library import Library
from evoarena.viewer.life import scenes
from evoarena.viewer.life.colouring import COLOURS, Colouring
from evoarena.viewer.life.gathering import Gathering
from evoarena.viewer.stream import Command, Json, Name, Session
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.life.life_settings import settings_of
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.storage.creature_files import USUAL_COUNT, Creatures, LinkList, brain_of, sample_creatures

TICK_SECONDS = 1 / 20
_HURRIED_TICKS = 25
_POINTS = 400
_TERRAINS = ("uniform", "generated")  # any other would be read as a file's path
_MAX_SEED = 2**53 - 1  # the largest whole number that the page holds exactly
_REACH = 4  # a click picks the nearest creature within this many cells


class Create(Command):
    """Make a new world. The fields are checked with clear messages, since they may come from a typed address."""

    type: Literal["create"]
    preset: Name
    terrain: Name | None
    seed: int | Name | None

    def world(self, usual_seed: int) -> Simulation:
        if self.terrain not in (None, *_TERRAINS):
            raise InputError(f"the terrain is {' or '.join(_TERRAINS)}, not '{self.terrain}'")
        if self.seed is not None and not (isinstance(self.seed, int) and 0 <= self.seed <= _MAX_SEED):
            raise InputError(f"a seed is a whole number from 0 to {_MAX_SEED:,}, not '{self.seed}'")
        chosen = self.model_dump(exclude={"type"}, exclude_none=True)
        return Simulation(settings_of({"seed": usual_seed} | chosen))


class OpenWorld(Command):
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
    """Turn scrambling on or off. While it is on, creatures read the others' signals swapped."""

    type: Literal["scramble"]
    is_on: bool


class Keep(Command):
    """Ask for a file of the followed creature, or of its species."""

    type: Literal["keep"]
    whole_species: bool


_Commands = Create | OpenWorld | Look | Pick | Scramble | Keep


@dataclasses.dataclass
class _Followed:
    """The creature that was clicked. Its brain is copied at once, since death frees its slot."""

    slot: int
    id: int
    species: int
    brain: LinkList


class LifeSession(Session):
    COMMANDS = TypeAdapter(Annotated[_Commands, Field(discriminator="type")])

    def __init__(self, library: Library, _: Trainer) -> None:
        super().__init__()
        self._library = library
        self._look = Look(type="look", layer="species", hurries=True)
        self._world: Simulation | None = None
        self._history: list[Row] = []
        self._charted = -1
        self._colouring = Colouring()
        self._gathering = Gathering()
        self._own_marks = "intact"
        self._followed: _Followed | None = None

    def handle(self, command: _Commands) -> None:
        if isinstance(command, Create):
            self._begin(command.world(self._library.seed), [])
        elif isinstance(command, OpenWorld):
            world = Simulation.load(path := self._library.path(command.run))
            self._begin(world, [row for row in MetricsTail(path, _POINTS).rows() if row.get("tick", 0) <= world.tick])
        elif isinstance(command, Look):
            self._look = command
        elif self._world and isinstance(command, Scramble):
            self._world = self._world.fork(marks="swapped" if command.is_on else self._own_marks)
            self._gathering.restart(self._world, self._world.fork(marks="intact") if command.is_on else None)
        elif self._world and isinstance(command, Keep):
            self._keep(self._world, command.whole_species)
        elif self._world and isinstance(command, Pick):
            self._followed = _nearest(self._world, *command.at) if command.at else None
        self.changed = self._world is not None

    def _begin(self, world: Simulation, history: list[Row]) -> None:
        self._world = world
        self._history = history
        self._charted = -1
        self._followed = None
        self._colouring = Colouring()
        self._own_marks = world.settings.marks
        self._gathering = Gathering()
        self._gathering.restart(world)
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
                self._gathering.follow(world)
                if world.has_fresh_census or world.is_extinct:
                    self._record(world.newest_census())
                if world.is_extinct:
                    break
            self.changed = True
        return TICK_SECONDS

    def _keep(self, world: Simulation, whole_species: bool) -> None:
        if not self._followed:
            raise InputError("click a creature first")
        if whole_species:
            name = f"species-{self._followed.species}"
            brains = sample_creatures(world, self._followed.species, None, USUAL_COUNT, lambda _: None).brains
        else:
            name = f"creature-{self._followed.id}"
            brains = [self._followed.brain]
        group = Creatures(brains, world.settings.model_copy(update={"marks": self._own_marks}))
        self.outbox.append({"type": "file", "name": f"{name}.json", "text": group.text(), "count": len(brains)})

    def _record(self, row: Row) -> None:
        """Add a census to the history. A full history drops the point whose removal leaves the smallest gap."""
        self._history.append(row)
        while len(self._history) > _POINTS:
            ticks = np.array([row.get("tick", 0) for row in self._history])
            del self._history[1 + int((ticks[2:] - ticks[:-2]).argmin())]

    def poll(self) -> None:
        """Send any new census. Colours change only here, so that the map and the list of species agree."""
        if not (world := self._world) or self._last_census_tick == self._charted:
            return
        self._charted = self._last_census_tick
        largest = world.species()[:COLOURS]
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
        world = self._world
        assert world
        state = {"tick": world.tick, "status": world.status, "population": world.population}
        state |= {"marksRead": world.settings.marks, "reseedings": world.reseedings}
        state |= self._gathering.scene()
        scene = scenes.creatures_scene(world, self._look.layer, self._colouring)
        return state | self._followed_scene(world) | scene

    def _followed_scene(self, world: Simulation) -> Json:
        if not (followed := self._followed):
            return {"followed": None, "followedId": None}
        creature = world.arrays.creatures[followed.slot]
        if not world.arrays.is_alive[followed.slot] or creature["id"] != followed.id:
            return {"followed": "died", "followedId": followed.id}
        followed.species = int(creature["species"])
        return {"followed": scenes.creature_scene(world, followed.slot, self._colouring), "followedId": followed.id}


def _nearest(world: Simulation, x: int, y: int) -> _Followed | None:
    slots = np.flatnonzero(world.arrays.is_alive)
    rows, columns = np.divmod(world.arrays.creatures["cell"][slots], world.settings.width)
    distances = np.hypot(columns - x, rows - y)
    if not (distances <= _REACH).any():
        return None
    slot = int(slots[distances.argmin()])
    creature = world.arrays.creatures[slot]
    return _Followed(slot, int(creature["id"]), int(creature["species"]), brain_of(world, slot))
