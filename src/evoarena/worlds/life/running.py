"""A life world in a run folder."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evoarena.errors import Notify, log
from evoarena.evaluators.threads import Threads
from evoarena.files import StrPath
from evoarena.runs.folder import RunFolder, open_run
from evoarena.runs.metrics import is_recorded
from evoarena.runs.stopping import Budget, stopping_on_signals
from evoarena.runs.task import Progress
from evoarena.settings import gather_overrides
from evoarena.worlds.life.settings import PRESETS, LifeSettings
from evoarena.worlds.life.species import Species
from evoarena.worlds.life.state import ACTIONS
from evoarena.worlds.life.world import World

_ROWS_IN_FULL = 2000


@dataclass(frozen=True)
class RunResult:
    """Where a run stands. `decisions`, `seconds` (in the loop) and `action_shares` are over all its sittings."""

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
    """Let a world live until it has `ticks` in total, or has died out. The rest is as for `kart.train`."""
    budget = Budget.of_run(ticks, duration, stop, "ticks")
    overrides = gather_overrides(LifeSettings, config, settings, notify, preset=preset, seed=seed)
    with (
        Threads(workers) as threads,
        open_run("life", LifeSettings, PRESETS, overrides, run=run, fresh=fresh, notify=notify) as folder,
    ):
        world = World(folder.settings.plain(), _state=folder.checkpoint["state"] if folder.checkpoint else None)
        World(
            {"width": 8, "height": 8, "max_population": 4, "census_ticks": 1, "marks": folder.settings.marks}
        ).fork().step()  # compiles
        folder.begin()
        with stopping_on_signals(budget.stop):
            seconds = _live(world, folder, budget, threads, on_census)
        tally, counts = world._tally, world._realm.action_counts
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
        )


def _live(
    world: World,
    folder: RunFolder[LifeSettings],
    budget: Budget,
    threads: Threads,
    on_census: Callable[[Progress], None] | None,
) -> float:
    """Gives the run's seconds."""
    settings, earlier_seconds = folder.settings, float(folder.checkpoint["seconds"]) if folder.checkpoint else 0.0
    earlier_decisions, saved_tick, saved_at = int(world._tally["decisions"]), world.tick, 0.0

    def save() -> None:
        folder.save(world.tick, {"seconds": earlier_seconds + budget.elapsed, "state": world._state()}, zipped=True)

    budget.start(world.tick)
    while budget.allows(world.tick) and (world.population or world.status != "extinct"):
        world._step(threads)
        censuses, since = divmod(world.tick, settings.census_ticks)
        if since == 0:
            row = world.census | {"seconds": earlier_seconds + budget.elapsed}
            if is_recorded(censuses, _ROWS_IN_FULL):
                folder.metrics.append(row)
            if on_census:
                speed = (row["decisions"] - earlier_decisions) / budget.elapsed
                on_census(Progress(folder.path, row, speed, budget.seconds_left(world.tick)))
            if not saved_tick or budget.elapsed - saved_at >= settings.checkpoint_seconds:
                save()
                saved_tick, saved_at = world.tick, budget.elapsed
    seconds = earlier_seconds + budget.elapsed
    if saved_tick < world.tick:
        save()
    return seconds
