"""Turning the page's choices into drivers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, naming
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.evolving import restore_optimizer
from evoarena.learners.evolution.optimizing import new_optimizer
from evoarena.optimizers import Optimizer
from evoarena.runs.loop import check_checkpoint
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.viewer.kart.commands import Entry
from evoarena.viewer.kart.garage import RACING, garage_of
from evoarena.viewer.library import Library
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.racer.field import Difficulty, Rival, middle_pace, rivals
from evoarena.worlds.kart.racer.mirroring import search_of
from evoarena.worlds.kart.racer.racer_settings import RACER, RacerSettings
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE
from evoarena.worlds.kart.training.apart import task_for


@dataclass(frozen=True)
class Entrant:
    name: str
    driver: Driver | None
    epoch: int | None = None
    wave: int | None = None


PERSON = Entrant("You", None)


class Entrants:
    """One page's drivers. Epochs in the current race are cached, since their checkpoints may be deleted."""

    def __init__(self, library: Library, notify: Notify) -> None:
        self._library = library
        self._notify = notify
        self._raced: dict[Entry, Entrant] = {}

    def available(self, entry: Entry) -> Entry:
        """The entry itself, or if its checkpoint has been deleted, the run's nearest remaining epoch."""
        if entry.agent is not None or entry.run is None or entry.epoch is None or entry in self._raced:
            return entry
        wanted = entry.epoch
        epochs = Checkpoints(self._library.path(entry.run)).paths()
        if wanted in epochs or not 0 < wanted < max(epochs, default=0):
            return entry
        nearest = min(epochs, key=lambda epoch: abs(epoch - wanted))
        self._notify(f"{entry.run} has thinned its checkpoints, so epoch {nearest} races in place of epoch {wanted}.")
        return Entry(run=entry.run, epoch=nearest)

    def of(self, entries: list[Entry]) -> list[Entrant]:
        entrants = [self._entrant(entry) for entry in entries]
        pairs = list(zip(entries, entrants, strict=True))
        self._raced = {entry: entrant for entry, entrant in pairs if entry.epoch is not None}
        if len({entry.run for entry in entries} - {None}) < 2:
            return entrants
        return [
            replace(entrant, name=f"{entrant.name} of {_short(entry.run)}") if entry.run and entry.epoch else entrant
            for entry, entrant in pairs
        ]

    def _entrant(self, entry: Entry) -> Entrant:
        if entry.agent is not None:
            if (driver := garage_of(self._library).drivers.get(entry.agent)) is None:
                raise InputError(f"there is no agent '{entry.agent}'")
            name = entry.agent.removeprefix("file ") if " " in entry.agent else entry.agent.title()
            return Entrant(name, driver, driver.epoch)
        if entry.run is None:
            return PERSON
        path = self._library.path(entry.run)
        if entry.epoch is None:
            driver = Driver.of(Agent.load(path))
            return Entrant(f"Best of {_short(entry.run)}", driver, driver.epoch)
        if entry in self._raced and entry.epoch not in Checkpoints(path).paths():
            return self._raced[entry]
        optimizer, driver_of = _restore(path, entry.epoch)
        return Entrant(f"Epoch {entry.epoch}", driver_of(optimizer.best), entry.epoch)


def _short(run: str) -> str:
    return run.rpartition("/")[2].removeprefix("run-")


def with_person(entrants: list[Entrant]) -> list[Entrant]:
    """The entrants with the person at the back of the grid, unless the person is already among them."""
    return entrants if PERSON in entrants else [*entrants[: KARTS_PER_RACE - 1], PERSON]


def as_rivals(entrants: list[Entrant], difficulty: Difficulty) -> list[Entrant]:
    """Set the racers' dials for a difficulty.

    Copies of one racer each get a rival's name, pace and aggression. Different racers all get the same pace, so that
    they can be compared.
    """
    are_alike = len({entrant.name for entrant in entrants if entrant.driver and entrant.driver.is_racer}) == 1

    def dialled(entrant: Entrant, rival: Rival) -> Entrant:
        if not entrant.driver or not entrant.driver.is_racer:
            return entrant
        if not are_alike:
            return replace(entrant, driver=entrant.driver.dialled(pace=middle_pace(difficulty)))
        driver = entrant.driver.dialled(pace=rival.pace, aggression=rival.aggression)
        return replace(entrant, name=rival.name, driver=driver)

    return list(map(dialled, entrants, rivals(difficulty)))


def newest_epoch(run: Path) -> int | None:
    return max(Checkpoints(run).paths(), default=None)


def population_wave(run: Path, epoch: int, wave: int) -> list[Entrant]:
    """Eight members of the population that an epoch bred. `wave` wraps round after the last eight."""
    optimizer, driver_of = _restore(run, epoch)
    population = optimizer.ask()
    wave %= -(-len(population) // KARTS_PER_RACE)
    return [
        Entrant(f"Member {member + 1}", driver_of(population[member].copy()), epoch, wave + 1)
        for member in range(len(population))[wave * KARTS_PER_RACE :][:KARTS_PER_RACE]
    ]


def _restore(run: Path, epoch: int) -> tuple[Optimizer, Callable[[Floats], Driver]]:
    checkpoints = Checkpoints(run)
    if (path := checkpoints.paths().get(epoch)) is None:
        raise InputError(f"{run.name} has no checkpoint of epoch {epoch}; old ones are thinned as a run goes on")
    checkpoint = checkpoints.read(path)
    if checkpoint["world"] not in RACING:
        raise InputError(f"{run.name} is not a run of karts")
    settings: KartSettings | RacerSettings
    if checkpoint["world"] == RACER:
        search = search_of(settings := RacerSettings.parse(checkpoint["settings"]))
    else:
        settings = KartSettings.parse(checkpoint["settings"])
        search = task_for(settings).search_of(settings)
    optimizer = new_optimizer(None, settings, search)
    with naming(f"{run}: the checkpoint of epoch {epoch}"):
        check_checkpoint(checkpoint, settings.network, settings.network.genes)
        restore_optimizer(optimizer, checkpoint)
    return optimizer, lambda genes: Driver.trained(settings.network, search.decode(genes), settings)
