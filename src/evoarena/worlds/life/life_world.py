"""`World`, the public class of the life world."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoarena import seeds
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.runs.outputs import Output
from evoarena.runs.storage.contents import read_settings
from evoarena.worlds.life.genetics import lineage
from evoarena.worlds.life.genetics.species import Species
from evoarena.worlds.life.life_settings import settings_of
from evoarena.worlds.life.running import save_as_run
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.storage import creature_files
from evoarena.worlds.life.world_arrays import NOBODY

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class World:
    """A life world in memory. `settings` changes any of those in docs/life.md. Raises InputError for bad ones."""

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

    def save(self, run: StrPath) -> None:
        """Save the world as a new run, which `load`, `life.run` and the viewer open. A folder with a run is refused."""
        save_as_run(self._simulation, run)

    def fork(self, **changes: Any) -> "World":
        """An independent copy. `changes` may set the seed, higher brain limits, or what a resumed run may change."""
        return self._around(self._simulation.fork(**changes))

    __copy__ = fork

    @property
    def settings(self) -> dict[str, Any]:
        """All of the world's settings, by name."""
        return self._simulation.settings.plain()

    @property
    def tick(self) -> int:
        """The number of ticks that have passed."""
        return self._simulation.tick

    @property
    def population(self) -> int:
        """The number of living creatures."""
        return self._simulation.population

    @property
    def status(self) -> str:
        """One of "seeding", "breeding", "frozen" (alive, but with no birth for `frozen_ticks`) and "extinct"."""
        return self._simulation.status

    @property
    def reseedings(self) -> int:
        """How often life has collapsed and been seeded again."""
        return self._simulation.reseedings

    @property
    def census(self) -> dict[str, float]:
        """The figures of the latest census, as in run.csv; empty before the first."""
        return dict(self._simulation.census)

    def species(self) -> list[Species]:
        """The species that have at least `species_size` members, the largest first."""
        return self._simulation.species()

    def digest(self) -> str:
        """A hash of the whole state."""
        return self._simulation.digest()

    def step(self, ticks: int = 1) -> None:
        """Advance the world by `ticks`. In each tick every creature decides and acts."""
        self._simulation.step(ticks)

    def add(
        self, x: int, y: int, links: Iterable[tuple[int, int, int, float]], *, energy: float, facing: int = 0
    ) -> None:
        """Put a creature on a free cell, facing 0 to 3 quarter turns clockwise from north.

        Each of its `links` is (layer, source, target, weight). Layer 0 joins inputs to middle nodes, and layer 1 joins
        middle nodes to outputs.
        """
        world = self._simulation
        settings = self._simulation.settings
        brain = creature_files.checked_brain(links, settings)
        if not (0 <= x < settings.width and 0 <= y < settings.height and 0 < energy <= settings.max_energy):
            raise InputError(f"expected a cell of the map and an energy above 0, and got ({x}, {y}) and {energy}")
        if (slot := creature_files.place_creature(world, brain, y * settings.width + x, energy)) == NOBODY:
            raise InputError(f"the cell ({x}, {y}) is not free, or the world is full")
        world.arrays.creatures["facing"][slot] = facing % 4

    def save_creatures(
        self,
        out: StrPath,
        *,
        species: int | None = None,
        creature: int | None = None,
        count: int = creature_files.USUAL_COUNT,
        force: bool = False,
        notify: Notify = log,
    ) -> None:
        """Write brains to a JSON file.

        `creature` is the id of one creature to save. Otherwise up to `count` are saved, from the `species` with that id
        or from the whole population.
        """
        group = creature_files.sample_creatures(self._simulation, species, creature, count, notify)
        group.write(out, force=force, notify=notify)

    def release(self, file: StrPath, *, count: int | None = None) -> int:
        """Put creatures on random free cells, giving them the file's brains in turn. Gives the id of their new species.

        `count` is by default 200, or as many as there is room for.
        """
        world = self._simulation
        rng = seeds.stream(world.settings.seed, "release", int(world.tally["last_id"]))
        group = creature_files.Creatures.read(file)
        slots = creature_files.release(world, group, count, creature_files.free_cells(world), rng)
        return int(world.arrays.creatures["species"][slots[0]])

    def plot_phylogeny(self, out: StrPath | None = None, *, force: bool = False) -> "Figure":
        """Draw the family tree of up to 300 living creatures, and write it as PNG, SVG or PDF if `out` is given."""
        from evoarena.worlds.life.pictures.descent_pictures import family_tree

        return family_tree(self._simulation).written(out, force=force)

    def export_phylogeny(self, out: StrPath, *, force: bool = False) -> None:
        """Write the living and their ancestors as ALife Data Standards CSV."""
        Output(out, [".csv", ".txt"], force=force).write(lineage.as_csv(self._simulation.lineage))


def plot_species(run: StrPath, out: StrPath | None = None, *, force: bool = False) -> "Figure":
    """Draw a run's species over time as a Muller plot, and write it as PNG, SVG or PDF if `out` is given."""
    from evoarena.worlds.life.pictures.descent_pictures import muller_plot

    if (world := read_settings(Path(run))[0]) != "life":
        raise InputError(f"{run}: holds a run of {world}, not of life")
    return muller_plot(Path(run)).written(out, force=force)


def simulation_of(world: World | StrPath) -> Simulation:
    """The simulation inside a `World`, or the one that a run's folder holds."""
    return world._simulation if isinstance(world, World) else Simulation.load(Path(world))
