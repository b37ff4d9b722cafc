"""A world's arrays and its tick. Runs, probes and the viewer use `Simulation`; the public `World` wraps it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.evaluators.threads import Threads
from evoarena.files import DamagedFileError
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.runs.storage.sealed import digest_of
from evoarena.worlds.life.census import take_census, totals_of
from evoarena.worlds.life.genetics import lineage
from evoarena.worlds.life.genetics.sparse_brain import new_buffers
from evoarena.worlds.life.genetics.species import Species, list_species, split_species
from evoarena.worlds.life.genetics.variation import mutate_newborns, new_scratch
from evoarena.worlds.life.life_settings import LifeSettings, settings_of
from evoarena.worlds.life.rules.acting import act
from evoarena.worlds.life.rules.decisions import decide, sort_donors
from evoarena.worlds.life.rules.inputs import CELL_FLOATS
from evoarena.worlds.life.rules.patches import Patches
from evoarena.worlds.life.rules.seeding import open_tick
from evoarena.worlds.life.rules.terrain import make_terrain
from evoarena.worlds.life.storage import packing
from evoarena.worlds.life.storage.state_checks import check_state
from evoarena.worlds.life.world_arrays import INPUTS, INTACT, MARK_NAMES, NOBODY, SWAPPED, Records

_LEAST_FOR_A_THREAD = 3000  # decisions; with fewer, waking a thread costs more than it saves
_BRAINS = "middle_nodes", "max_connections"
_SMALLEST = {"width": 8, "height": 8, "max_population": 4, "census_ticks": 1}


class Simulation:
    """A new world, or with `state`, a copy of the world that gave that state."""

    def __init__(self, settings: LifeSettings, state: Mapping[str, Any] | None = None) -> None:
        self.settings = settings
        self.arrays = packing.empty_arrays(settings)
        self.sensors = packing.sensors_of(self.arrays, settings)
        self.tally = self.arrays.tally[0]
        self._buffers = [new_buffers(self.arrays.scratch)]
        self._counted = totals_of(self.arrays)
        self.census = dict[str, float]()
        if state:
            self.arrays = packing.restored(self.arrays, state)
            self._counted = state["counted"]
            self.census = state["census"]
        else:
            ground = self.arrays.ground
            ground["food"], ground["cost"] = (values.ravel() for values in make_terrain(settings))
        self._patches = Patches(settings, self.arrays.ground) if settings.has_patches else None
        self._move_patches()

    @classmethod
    def resumed(cls, settings: LifeSettings, checkpoint: Mapping[str, Any], run: Path) -> "Simulation":
        """Raises InputError if the checkpoint holds no world that the kernels can take."""
        state = checkpoint.get("state", {})
        name = f"{run}: the checkpoint of tick {checkpoint['epoch']}"
        check_state(state, settings, name)
        return cls(settings, state)

    @classmethod
    def load(cls, run: Path) -> "Simulation":
        checkpoints = Checkpoints(run)
        for path in reversed(checkpoints.paths().values()):
            try:
                checkpoint = checkpoints.read(path)
            except DamagedFileError:
                continue
            if checkpoint["world"] != "life":
                raise InputError(f"{run}: holds a run of {checkpoint['world']}, not of life")
            return cls.resumed(LifeSettings.parse(checkpoint["settings"]), checkpoint, run)
        raise InputError(f"{run}: is not a run folder with a whole checkpoint")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the state, since the arrays are views of one another, and copying each would separate them."""
        return Simulation, (self.settings, self.state())

    def fork(self, **changes: Any) -> "Simulation":
        if fixed := changes.keys() & LifeSettings.model_fields.keys() - LifeSettings.CHANGEABLE - {"seed", *_BRAINS}:
            raise InputError(f"a fork cannot change {', '.join(sorted(fixed))}")
        settings = settings_of(self.settings.plain() | changes)
        if lowered := [key for key in _BRAINS if getattr(settings, key) < getattr(self.settings, key)]:
            raise InputError(f"a fork cannot lower {', '.join(lowered)}")
        return Simulation(settings, self.state())

    def state(self) -> dict[str, Any]:
        """The whole world as plain arrays. The food in its ground is the soil's own, without the patches."""
        state = packing.state_of(self.arrays)
        if self._patches:
            state["ground"]["food"] = self._patches.soil
        return state | {"counted": self._counted, "census": self.census}

    def digest(self) -> str:
        return digest_of(self.state())

    @property
    def tick(self) -> int:
        return int(self.tally["tick"])

    @property
    def population(self) -> int:
        return int(self.tally["population"])

    @property
    def reseedings(self) -> int:
        return int(self.tally["reseedings"])

    @property
    def is_extinct(self) -> bool:
        return not (self.population or self.tally["is_seeding"] or self.settings.collapse_population)

    @property
    def status(self) -> str:
        if self.tally["is_seeding"] or not (self.population or self.is_extinct):
            return "seeding"
        is_frozen = self.tick - self.tally["last_birth_tick"] >= self.settings.frozen_ticks
        return "extinct" if self.is_extinct else "frozen" if is_frozen else "breeding"

    @property
    def has_fresh_census(self) -> bool:
        return self.tick % self.settings.census_ticks == 0

    @property
    def lineage(self) -> Records:
        return self.arrays.lineage[: self.tally["lineage_rows"]]

    @property
    def living(self) -> Records:
        return self.arrays.creatures[self.arrays.is_alive]

    def species(self) -> list[Species]:
        return list_species(self.arrays.creatures, self.arrays.is_alive, self.settings.species_size)

    def newest_census(self) -> dict[str, float]:
        """The census of the current tick. A census between the regular ones is not kept in the world's state."""
        return self.census if self.has_fresh_census else self._take_census()

    def _take_census(self) -> dict[str, float]:
        return take_census(self.arrays, self.settings, self._counted, self.census)

    def inputs_of(self, slot: int) -> NDArray[np.float32]:
        """All the inputs that a creature would read if it decided now, under this world's `marks` setting.

        They are read by a copy of the creature that has a link from every input, so the world stays as it is.
        """
        arrays = self.arrays
        sensors = self.sensors
        buffers = self._buffers[0]
        mode = MARK_NAMES.index(self.settings.marks)
        copy = arrays.creatures[slot : slot + 1].copy()
        links = np.zeros((1, INPUTS), arrays.links.dtype)
        links["source"] = range(INPUTS)
        copy["sensing_links"], copy["live_links"], copy["live_middles"] = INPUTS, 0, 1
        cell, facing = int(copy["cell"][0]), int(copy["facing"][0])
        noise = arrays.ground["noise"][cell]
        if mode == SWAPPED:
            sort_donors(arrays.ground, sensors)
        alone = arrays._replace(creatures=copy, links=links, schedule=np.zeros(1, np.int32))
        decide(alone, sensors, mode, 0, 1, buffers)
        places = cell * CELL_FLOATS - sensors.corner + sensors.offsets[facing].astype(int)
        inputs = sensors.values[places] if mode == INTACT and not sensors.hidden_food else buffers.inputs.copy()
        arrays.ground["noise"][cell] = noise
        return inputs

    def step(self, ticks: int = 1, threads: Threads | None = None) -> None:
        """Advance by `ticks`. With `threads`, newborns may stay unmutated until they first decide, or until `state`."""
        for _ in range(ticks):
            self.make_room()
            count = open_tick(self.arrays)
            self.decide(count, self.settings.marks, threads)
            self._act(count)
            self._move_patches()
            if self.has_fresh_census or not threads or (self.tally["is_seeding"] and self.settings.late_seeding_tick):
                mutate_newborns(self.arrays)
            if self.has_fresh_census:
                split_species(self.arrays, self.settings.species_distance)
                self.census = self._take_census()
                self._counted = totals_of(self.arrays)

    def _act(self, count: int) -> None:
        done = act(self.arrays, 0, count)
        while (slot := self.arrays.overflow_slot[0]) != NOBODY:
            self.arrays = packing.widened(self.arrays, int(self.arrays.creatures["links"][slot]))
            done = act(self.arrays, done, count)

    def _move_patches(self) -> None:
        if self._patches:
            self._patches.place(self.tick)

    def decide(self, count: int, marks: str, threads: Threads | None = None) -> None:
        """Choose the actions of the `count` creatures that `open_tick` has listed."""
        arrays = self.arrays
        sensors = self.sensors
        buffers = self._buffers
        mode = MARK_NAMES.index(marks)
        if mode == SWAPPED:
            sort_donors(arrays.ground, sensors)
        if not threads or (parts := min(threads.workers, count // _LEAST_FOR_A_THREAD)) < 2:
            decide(arrays, sensors, mode, 0, count, buffers[0])
            return
        while len(buffers) < parts:
            buffers.append(new_buffers(new_scratch(self.settings.max_connections, self.settings.middle_nodes)))
        threads.map(
            lambda n: decide(arrays, sensors, mode, count * n // parts, count * (n + 1) // parts, buffers[n]),
            range(parts),
        )

    def make_room(self) -> None:
        """Prune the lineage if it lacks rows for all the creatures that can arrive in one tick."""
        arrays = self.arrays
        slots = self.settings.max_population
        if self.tally["lineage_rows"] > len(arrays.lineage) - 2 * slots:
            rows, places = lineage.pruned(self.lineage, 2 * slots)
            arrays.lineage[: len(rows)] = rows
            self.tally["lineage_rows"] = len(rows)
            own_rows = arrays.creatures["lineage_row"]
            own_rows[arrays.is_alive] = np.take(places, own_rows[arrays.is_alive])


def warm_up(settings: LifeSettings) -> None:
    """Compile the kernels now, so that compiling does not count towards a run's time."""
    small = _SMALLEST | {"marks": settings.marks, "rich_patches": int(settings.has_patches)}
    Simulation(settings_of(small)).fork().step()
