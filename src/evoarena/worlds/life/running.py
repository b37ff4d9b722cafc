"""A life world in a run folder."""

import functools
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.threads import Threads
from evoarena.files import StrPath
from evoarena.runs.recorder import Recorder
from evoarena.runs.results import Progress
from evoarena.runs.stopping import Budget, stopping_on_signals
from evoarena.runs.storage.contents import holds_run
from evoarena.runs.storage.folder import RunFolder, open_run
from evoarena.runs.storage.metrics import is_recorded
from evoarena.settings import gather_overrides
from evoarena.worlds.life.genetics.species import Species
from evoarena.worlds.life.life_settings import PRESETS, LifeSettings
from evoarena.worlds.life.simulation import Simulation, warm_up
from evoarena.worlds.life.storage.species_log import SpeciesLog
from evoarena.worlds.life.world_arrays import ACTIONS

_ROWS_IN_FULL = 2000


@displayed
@dataclass(frozen=True)
class RunResult:
    """The state of a run. `decisions`, `action_shares` and `seconds` (without start-up) cover the whole run.

    `reseedings` counts the times that life collapsed and was seeded again.
    """

    run: Path
    tick: int
    status: str
    population: int
    births: int
    last_birth_tick: int
    last_seeded_tick: int
    decisions: int
    seconds: float
    action_shares: dict[str, float]
    species: list[Species]
    digest: str
    resumed_from: int
    interrupted: bool
    reseedings: int = 0

    def __fspath__(self) -> str:
        """A result can be passed wherever a run's folder is asked for."""
        return str(self.run)


def run(
    *,
    preset: str | None = None,
    ticks: int | None = None,
    duration: str | float | None = None,
    run: StrPath | None = None,
    fresh: bool = False,
    seed: int | None = None,
    config: StrPath | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    on_census: Callable[[Progress], None] | None = None,
    notify: Notify = log,
    stop: threading.Event | None = None,
) -> RunResult:
    """Run a world until it has `ticks` in total, or has died out. The other arguments are as for `kart.train`."""
    budget = Budget.of_run(ticks, duration, stop, "ticks")
    overrides = gather_overrides(LifeSettings, config, settings, notify, preset=preset, seed=seed)
    with (
        Threads(workers) as threads,
        open_run("life", LifeSettings, PRESETS, overrides, run=run, fresh=fresh, notify=notify) as folder,
    ):
        chosen = folder.settings
        checkpoint = folder.checkpoint
        world = Simulation.resumed(chosen, checkpoint, folder.path) if checkpoint else Simulation(chosen)
        warm_up(chosen)
        folder.begin()
        with stopping_on_signals(budget.stop):
            seconds = _live(world, folder, budget, threads, on_census)
        tally = world.tally
        counts = world.arrays.action_counts
        return RunResult(
            run=folder.path,
            tick=world.tick,
            status=world.status,
            population=world.population,
            **{name: int(tally[name]) for name in ("births", "last_birth_tick", "last_seeded_tick", "decisions")},
            seconds=seconds,
            action_shares=dict(zip(ACTIONS, (counts / max(counts.sum(), 1)).tolist(), strict=True)),
            species=world.species(),
            digest=world.digest(),
            resumed_from=folder.epoch,
            interrupted=budget.stop.is_set(),
            reseedings=world.reseedings,
        )


def _save(world: Simulation, folder: RunFolder[LifeSettings], seconds: float) -> None:
    folder.save(world.tick, {"seconds": seconds, "state": world.state()}, zipped=True)


def save_as_run(world: Simulation, run: StrPath) -> None:
    if holds_run(Path(run)):
        raise InputError(f"{run}: already holds a run; name a new folder")
    values = world.settings.plain()
    with open_run("life", LifeSettings, PRESETS, values, run=run, fresh=True, notify=log, copied=values) as folder:
        folder.begin()
        _save(world, folder, 0.0)


def _live(
    world: Simulation,
    folder: RunFolder[LifeSettings],
    budget: Budget,
    threads: Threads,
    on_census: Callable[[Progress], None] | None,
) -> float:
    """Step the world until the budget is spent or life dies out. Gives the seconds that the whole run has taken."""
    save = functools.partial(_save, world, folder)
    history = SpeciesLog(folder.path, world.tick, folder.notify)
    recorder = Recorder(folder, budget, save, steps=int(world.tally["decisions"]), rows_in_full=_ROWS_IN_FULL)
    while budget.allows(world.tick) and not world.is_extinct:
        reseedings = world.reseedings
        world.step(threads=threads)
        if world.reseedings > reseedings:
            folder.notify(f"Life collapsed at tick {world.tick}, and is being seeded again.")
        if world.has_fresh_census or world.is_extinct:
            number = 0 if world.is_extinct else world.tick // folder.settings.census_ticks  # row 0 is never thinned out
            if is_recorded(number, _ROWS_IN_FULL):
                history.append(world)
            progress = recorder.record(
                world.tick, world.newest_census(), number=number, steps=int(world.tally["decisions"])
            )
            if on_census:
                with recorder.saving_on_error(world.tick):
                    on_census(progress)
    return recorder.save(world.tick)
