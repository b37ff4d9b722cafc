"""A living world, as the public API has it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evoarena.errors import InputError
from evoarena.files import StrPath, write_atomically
from evoarena.runs.outputs import checked_output
from evoarena.worlds.life import lineage
from evoarena.worlds.life.mortality import introduce
from evoarena.worlds.life.settings import settings_of
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.species import Species
from evoarena.worlds.life.state import INPUTS, OUTPUTS


class World:
    """The life world in memory, with any of the `settings` in docs/life.md changed. Raises InputError for bad ones."""

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self._simulation = Simulation(settings_of(settings or {}))

    @classmethod
    def _around(cls, simulation: Simulation) -> "World":
        world = cls.__new__(cls)
        world._simulation = simulation
        return world

    @classmethod
    def load(cls, run: StrPath) -> "World":
        """A run's world, as of its newest whole checkpoint. The run is only read."""
        return cls._around(Simulation.load(Path(run)))

    def fork(self, **changes: Any) -> "World":
        """An independent copy. `changes` may be the seed, or any setting that a resumed run may change."""
        return self._around(self._simulation.fork(**changes))

    __copy__ = fork

    @property
    def settings(self) -> dict[str, Any]:
        """All of them, by name."""
        return self._simulation.settings.plain()

    @property
    def tick(self) -> int:
        """How many have passed."""
        return self._simulation.tick

    @property
    def population(self) -> int:
        """How many are alive."""
        return self._simulation.population

    @property
    def status(self) -> str:
        """One of "seeding", "breeding", "frozen" (alive, but with no birth for `frozen_ticks`) and "extinct"."""
        return self._simulation.status

    @property
    def census(self) -> dict[str, float]:
        """The figures of the latest census, as in run.csv; empty before the first."""
        return dict(self._simulation.census)

    def species(self) -> list[Species]:
        """Those of at least `species_size` members, the largest first."""
        return self._simulation.species()

    def digest(self) -> str:
        """A hash of the whole state."""
        return self._simulation.digest()

    def step(self, ticks: int = 1) -> None:
        """Let everyone decide and act, that many times."""
        self._simulation.step(ticks)

    def add(
        self, x: int, y: int, links: Iterable[tuple[int, int, int, float]], *, energy: float, facing: int = 0
    ) -> None:
        """Put a creature on a free cell, facing 0 to 3 quarter turns clockwise from north.

        Its `links` are (layer, source, target, weight): layer 0 joins inputs to middle nodes, and 1 those to outputs.
        """
        settings, arrays, given = self._simulation.settings, self._simulation.arrays, list(links)
        ends, sizes = {link[:3] for link in given}, (INPUTS, settings.middle_nodes, OUTPUTS)
        fits = all(n in (0, 1) and 0 <= a < sizes[n] and 0 <= b < sizes[n + 1] for n, a, b in ends)
        counts = [sum(link[0] == layer for link in given) for layer in (0, 1)]
        if not fits or len(ends) < len(given) or not 1 <= min(counts) <= max(counts) <= settings.max_connections:
            raise InputError(
                f"a brain has 1 to {settings.max_connections} distinct links in each layer, between nodes that exist"
            )
        if not (0 <= x < settings.width and 0 <= y < settings.height and 0 < energy <= settings.max_energy):
            raise InputError(f"expected a cell of the map and an energy above 0, and got ({x}, {y}) and {energy}")
        arrays.scratch.draft[: len(given)] = [(weight, *ends, 0) for *ends, weight in given]
        before, cell = self.population, y * settings.width + x
        self._simulation.make_room()
        introduce(arrays, cell, float(energy), len(given))
        if self.population == before:
            raise InputError(f"the cell ({x}, {y}) is not free, or the world is full")
        arrays.creatures["facing"][arrays.ground["occupant"][cell]] = facing % 4

    def export_phylogeny(self, out: StrPath) -> None:
        """Write the living and their ancestors as ALife Data Standards CSV."""
        write_atomically(checked_output(out, [".csv", ".txt"]), lineage.as_csv(self._simulation.lineage))


def simulation_of(world: World | StrPath) -> Simulation:
    """What is behind a world, or in a run's folder."""
    return world._simulation if isinstance(world, World) else Simulation.load(Path(world))
