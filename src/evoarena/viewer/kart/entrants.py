"""Turning the page's choices into drivers."""

from dataclasses import dataclass
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.kernels.lanes import WIDTH
from evoarena.optimizers import Optimizer
from evoarena.runs.checkpoints import Checkpoints
from evoarena.runs.loop import restore
from evoarena.viewer.kart.commands import Entry
from evoarena.viewer.library import Library
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.settings import KartSettings
from evoarena.worlds.kart.wiring import search_of


@dataclass(frozen=True)
class Entrant:
    name: str
    driver: Driver | None
    epoch: int | None = None
    wave: int | None = None


def entrant_of(entry: Entry, library: Library) -> Entrant:
    if entry.agent is not None:
        if (driver := library.agents.get(entry.agent)) is None:
            raise InputError(f"there is no agent '{entry.agent}'")
        return Entrant(
            entry.agent.removeprefix("file ") if " " in entry.agent else entry.agent.title(), driver, driver.epoch
        )
    if entry.run is None:
        return Entrant("You", None)
    path = library.path(entry.run)
    if entry.epoch is None:
        driver = Driver.of(Agent.load(path))
        return Entrant(f"Best of {path.name.removeprefix('run-')}", driver, driver.epoch)
    settings, optimizer = _restore(path, entry.epoch)
    return Entrant(f"Epoch {entry.epoch}", Driver(settings.network, optimizer.best, 1.0, settings), entry.epoch)


def newest_epoch(run: Path) -> int | None:
    return max(Checkpoints(run).paths(), default=None)


def population_wave(run: Path, epoch: int, wave: int) -> list[Entrant]:
    """Eight members of the population that an epoch bred. Waves count on from the first after the last."""
    settings, optimizer = _restore(run, epoch)
    population = optimizer.ask()
    wave %= -(-len(population) // WIDTH)
    return [
        Entrant(
            f"Member {member + 1}", Driver(settings.network, population[member].copy(), 1.0, settings), epoch, wave + 1
        )
        for member in range(len(population))[wave * WIDTH :][:WIDTH]
    ]


def _restore(run: Path, epoch: int) -> tuple[KartSettings, Optimizer]:
    checkpoints = Checkpoints(run)
    if (path := checkpoints.paths().get(epoch)) is None:
        raise InputError(f"{run.name} has no checkpoint of epoch {epoch}; old ones are thinned as a run goes on")
    checkpoint = checkpoints.read(path)
    if checkpoint["world"] != "kart":
        raise InputError(f"{run.name} is not a run of karts")
    settings = KartSettings.parse(checkpoint["settings"])
    optimizer = settings.new_optimizer(search_of(settings))
    restore(optimizer, settings.network, checkpoint, run)
    return settings, optimizer
