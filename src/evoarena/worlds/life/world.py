"""A living world."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.errors import InputError, suggestion
from evoarena.evaluators.threads import Threads
from evoarena.files import DamagedFileError, StrPath, write_atomically
from evoarena.runs.checkpoints import Checkpoints
from evoarena.runs.sealed import digest_of
from evoarena.worlds.life import lineage, storage
from evoarena.worlds.life.acting import act
from evoarena.worlds.life.brain import new_desk
from evoarena.worlds.life.deciding import decide, sort_donors
from evoarena.worlds.life.mortality import introduce, open_tick
from evoarena.worlds.life.settings import PRESETS, LifeSettings
from evoarena.worlds.life.species import Species, list_species, split_species
from evoarena.worlds.life.state import ACTIONS, INPUTS, MARK_NAMES, OUTPUTS, SWAPPED, Records
from evoarena.worlds.life.terrain import make_terrain

_LEAST_FOR_A_THREAD = 3000  # decisions; waking it costs more than fewer would


def settings_of(values: Mapping[str, Any]) -> LifeSettings:
    """A preset's settings, with changes."""
    if (preset := str(values.get("preset", "classic"))) not in PRESETS:
        raise InputError(f"unknown preset '{preset}'; {suggestion(preset, PRESETS)}")
    return LifeSettings.parse(PRESETS[preset] | dict(values))


class World:
    """The life world in memory, with any of the `settings` in docs/life.md changed. Raises InputError for bad ones."""

    def __init__(self, settings: Mapping[str, Any] | None = None, *, _state: Mapping[str, Any] | None = None) -> None:
        self._settings = settings_of(settings or {})
        self._realm = realm = storage.empty_realm(self._settings)
        self._sight, self._desks = storage.sight_of(realm, self._settings.width), [new_desk()]
        self._tally = realm.tally[0]
        self._counted, self._census = [0] * (2 + len(ACTIONS)), dict[str, float]()
        if _state:
            storage.restore(realm, _state)
            self._counted, self._census = _state["counted"], _state["census"]
        else:
            realm.ground["food"], realm.ground["cost"] = (values.ravel() for values in make_terrain(self._settings))

    @classmethod
    def load(cls, run: StrPath) -> "World":
        """A run's world, as of its newest whole checkpoint. The run is only read."""
        checkpoints = Checkpoints(Path(run))
        for path in reversed(checkpoints.paths().values()):
            try:
                checkpoint = checkpoints.read(path)
            except DamagedFileError:
                continue
            if checkpoint["world"] != "life":
                raise InputError(f"{run}: holds a run of {checkpoint['world']}, not of life")
            return cls(checkpoint["settings"], _state=checkpoint["state"])
        raise InputError(f"{run}: is not a run folder with a whole checkpoint")

    def __reduce__(self) -> tuple[Any, ...]:
        """Its arrays are views of one another, which copying them one by one would undo."""
        return functools.partial(World, _state=self._state()), (self.settings,)

    def fork(self, **changes: Any) -> "World":
        """An independent copy. `changes` may be the seed, or any setting that a resumed run may change."""
        if fixed := changes.keys() & LifeSettings.model_fields.keys() - LifeSettings.CHANGEABLE - {"seed"}:
            raise InputError(f"a fork cannot change {', '.join(sorted(fixed))}")
        return World(self.settings | changes, _state=self._state())

    @property
    def settings(self) -> dict[str, Any]:
        return self._settings.plain()

    @property
    def tick(self) -> int:
        return int(self._tally["tick"])

    @property
    def population(self) -> int:
        return int(self._tally["population"])

    @property
    def status(self) -> str:
        """One of "seeding", "breeding", "frozen" (alive, but with no birth for `frozen_ticks`) and "extinct"."""
        if self._tally["is_seeding"]:
            return "seeding"
        is_frozen = self.tick - self._tally["last_birth_tick"] >= self._settings.frozen_ticks
        return "extinct" if not self.population else "frozen" if is_frozen else "breeding"

    @property
    def census(self) -> dict[str, float]:
        """The figures of the latest census, as in run.csv; empty before the first."""
        return dict(self._census)

    def species(self) -> list[Species]:
        """Those of at least `species_size` members, the largest first."""
        return list_species(self._realm.creatures, self._realm.is_alive, self._settings.species_size)

    def digest(self) -> str:
        """A hash of the whole state."""
        return digest_of(self._state())

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._step(None)

    def add(
        self, x: int, y: int, links: Iterable[tuple[int, int, int, float]], *, energy: float, facing: int = 0
    ) -> None:
        """Put a creature on a free cell, facing 0 to 3 quarter turns clockwise from north.

        Its `links` are (layer, source, target, weight): layer 0 joins inputs to middle nodes, and 1 those to outputs.
        """
        settings, realm, given = self._settings, self._realm, list(links)
        ends, sizes = {link[:3] for link in given}, (INPUTS, settings.middle_nodes, OUTPUTS)
        fits = all(n in (0, 1) and 0 <= a < sizes[n] and 0 <= b < sizes[n + 1] for n, a, b in ends)
        counts = [sum(link[0] == layer for link in given) for layer in (0, 1)]
        if not fits or len(ends) < len(given) or not 1 <= min(counts) <= max(counts) <= settings.max_connections:
            raise InputError(
                f"a brain has 1 to {settings.max_connections} distinct links in each layer, between nodes that exist"
            )
        if not (0 <= x < settings.width and 0 <= y < settings.height and 0 < energy <= settings.max_energy):
            raise InputError(f"expected a cell of the map and an energy above 0, and got ({x}, {y}) and {energy}")
        realm.workshop.draft[: len(given)] = [(weight, *ends, 0) for *ends, weight in given]
        before, cell = self.population, y * settings.width + x
        self._make_room()
        introduce(realm, cell, float(energy), len(given))
        if self.population == before:
            raise InputError(f"the cell ({x}, {y}) is not free, or the world is full")
        realm.creatures["facing"][realm.ground["occupant"][cell]] = facing % 4

    def export_phylogeny(self, out: StrPath) -> None:
        """Write the living and their ancestors as ALife Data Standards CSV."""
        write_atomically(Path(out), lineage.as_csv(self._lineage))

    @property
    def _lineage(self) -> Records:
        return self._realm.lineage[: self._tally["lineage_rows"]]

    @property
    def _living(self) -> Records:
        return self._realm.creatures[self._realm.is_alive]

    def _state(self) -> dict[str, Any]:
        return storage.state_of(self._realm) | {"counted": self._counted, "census": self._census}

    def _step(self, threads: Threads | None) -> None:
        self._make_room()
        count = open_tick(self._realm)
        self._decide(count, self._settings.marks, threads)
        act(self._realm, count)
        if self.tick % self._settings.census_ticks == 0:
            self._take_census()

    def _decide(self, count: int, marks: str, threads: Threads | None = None) -> None:
        realm, sight, desks, mode = self._realm, self._sight, self._desks, MARK_NAMES.index(marks)
        if mode == SWAPPED:
            sort_donors(realm.ground, sight)
        if not threads or (parts := min(threads.workers, count // _LEAST_FOR_A_THREAD)) < 2:
            decide(realm, sight, mode, 0, count, desks[0])
            return
        desks += [new_desk() for _ in range(parts - len(desks))]
        threads.map(
            lambda n: decide(realm, sight, mode, count * n // parts, count * (n + 1) // parts, desks[n]), range(parts)
        )

    def _make_room(self) -> None:
        realm, slots = self._realm, self._settings.max_population
        if self._tally["lineage_rows"] > len(realm.lineage) - 2 * slots:
            rows, places = lineage.pruned(self._lineage, 2 * slots)
            realm.lineage[: len(rows)], self._tally["lineage_rows"] = rows, len(rows)
            realm.creatures["lineage_row"][realm.is_alive] = places[realm.creatures["lineage_row"][realm.is_alive]]

    def _take_census(self) -> None:
        realm, tally, ticks = self._realm, self._tally, self._settings.census_ticks
        split_species(realm, self._settings.species_distance)
        counted = [int(tally["births"]), int(tally["kills"]), *realm.action_counts.tolist()]
        births, kills, *actions = np.subtract(counted, self._counted).tolist()
        species, self._counted = self.species(), counted
        self._census = {
            "tick": self.tick,
            "population": self.population,
            "seeding": int(tally["is_seeding"]),
            "decisions": int(tally["decisions"]),
            "births": births / ticks,
            "kills": kills / ticks,
            **{
                name: float(realm.creatures[field][realm.is_alive].sum() / max(self.population, 1))
                for name, field in {"energy": "energy", "generation": "generation", "connections": "links"}.items()
            },
            "species": len(species),
            **{f"{diet}s": sum(one.members for one in species if one.diet == diet) for diet in ("predator", "grower")},
            **{name: count / max(sum(actions), 1) for name, count in zip(ACTIONS, actions, strict=True)},
        }


def matured(settings: Mapping[str, Any], ticks: int) -> World:
    """A new world after `ticks`, or earlier if it dies out."""
    world = World(settings)
    while world.tick < ticks and (world.population or world.status != "extinct"):
        world.step()
    return world
