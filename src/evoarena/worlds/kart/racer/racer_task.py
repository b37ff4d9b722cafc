"""A racer as something to evolve: each epoch's starts, its past selves, and the fixed validation set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import InputError
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.evolution.epoch_draws import EpochDraws
from evoarena.learners.evolution.task import Measures, Scores, Task
from evoarena.optimizers.ranking import centred_ranks
from evoarena.runs.learner import Judge
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.forms import Form, Genome, validated
from evoarena.worlds.kart.racer import racer_fitness, starts
from evoarena.worlds.kart.racer.mirroring import search_of
from evoarena.worlds.kart.racer.racer_channels import ACTIONS, SENSES
from evoarena.worlds.kart.racer.racer_settings import RACER, RacerSettings
from evoarena.worlds.kart.racer.starts import Staged, Who
from evoarena.worlds.kart.sim.scenarios import KARTS, Scenario, StartingGrid, behind
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import racing_tracks
from evoarena.worlds.kart.tracks.stored_tracks import keep_tracks
from evoarena.worlds.kart.tracks.track import Track

_POOL_SIZE, _POOL_EPOCHS = 4, 100  # past selves, and the epochs from one to the next
_RECOVERY_SECONDS, _VALIDATION_SECONDS = 8, 100
_VALIDATION_TRACKS = 32
_LENIENT_EPOCHS = 100  # over which faults come to cost in full; at once, standing still would be best
_CARE = 3  # times as much that faults cost in other cars, where staying on the road matters more than the last second
_PARTS = "alone", "cars", "recovery", "traffic"


class _RacerState(Form):
    pool: Annotated[list[Genome], Field(max_length=_POOL_SIZE)]


class _Conditions(NamedTuple):
    epoch: int
    past_self: Floats


class _Heat(NamedTuple):
    scenario: Scenario
    who: np.typing.NDArray[np.int64]


class RacerTask(Task, Judge):
    """Trains on the given tracks and validates on them too; without any, on two sets of generated ones."""

    def __init__(self, settings: RacerSettings, tracks: Sequence[Track] = ()) -> None:
        self.settings, self.network, self._tracks = settings, settings.network, tracks
        self.search, self.simulated_seconds = search_of(settings), settings.epoch_seconds
        self._plan, self._game, self._pool = plan_of(self.network), settings.game, list[Floats]()
        self.judge = self
        self._heats = EpochDraws(self._draw_heats)
        self._atlas = Atlas(
            tracks or racing_tracks(settings.seed, "training track", settings.generated_tracks), racing=True
        )
        unseen = self._atlas if tracks else Atlas(racing_tracks(0, "validation track", _VALIDATION_TRACKS), racing=True)
        self._validation = self._validation_heats(unseen)

    def __reduce__(self) -> tuple[Any, ...]:
        return RacerTask, (self.settings, self._tracks)

    def begin(self, folder: RunFolder[Any]) -> None:
        keep_tracks(folder, self._tracks)
        if all(low == high for low, high in self.settings.ranges.values()):
            car = ", ".join(f"{name} {low:g}" for name, (low, _) in self.settings.ranges.items())
            folder.notify(f"This run is for one car: {car}. For another, or for all, start one with --fresh.")

    def conditions(self, epoch: int, best: Floats) -> _Conditions:
        selves = [*self._pool, best]
        return _Conditions(epoch, selves[epoch % len(selves)])

    def advance(self, epoch: int, best: Floats) -> None:
        if epoch % _POOL_EPOCHS == 0:
            self._pool = [*self._pool, best][-_POOL_SIZE:]

    def state(self) -> dict[str, Any]:
        return {"pool": self._pool}

    def restore(self, state: Any) -> None:
        self._pool = validated(_RacerState, state, "its past selves").pool
        if any(genes.shape != np.shape(self.search.start(seeds.stream(0, "start"))) for genes in self._pool):
            raise InputError("its past selves do not fit the network")

    def _draw_heats(self, epoch: int) -> list[_Heat]:
        settings, rng = self.settings, seeds.stream(self.settings.seed, "scenarios", epoch)
        atlas, seconds = self._atlas, settings.epoch_seconds
        stages = [
            (starts.solo(atlas, settings, rng, is_usual=True), seconds),
            (starts.solo(atlas, settings, rng, is_usual=False), seconds),
            (starts.recovery(atlas, settings, rng), _RECOVERY_SECONDS),
            *((starts.traffic(atlas, settings, rng), seconds) for _ in range(settings.traffic_waves)),
        ]
        return [_Heat(stage.scenario(atlas, self._game, length), stage.who) for stage, length in stages]

    def _drive(self, heat: _Heat, genomes: Floats, past_self: Floats) -> Waves:
        if Who.PAST_SELF not in heat.who:
            return heat.scenario.run(self._plan, genomes)
        weights = aligned_zeros((*genomes.shape, WIDTH))
        weights[:] = np.where(heat.who == Who.PAST_SELF, past_self[:, None], genomes[..., None])
        return heat.scenario.run(self._plan, weights)

    def measure(self, genomes: Floats, conditions: _Conditions) -> Measures:
        settings, strictness = self.settings, min(conditions.epoch / _LENIENT_EPOCHS, 1)
        weights, past_self = self.search.decode(genomes), self.search.decode(conditions.past_self)
        heats = self._heats(conditions.epoch)
        alone, cars, recovery, *traffic = (self._drive(heat, weights, past_self) for heat in heats)
        raced = [
            racer_fitness.racing(waves, settings, strictness)[:, heat.who == Who.LEARNER].mean(axis=1)
            for waves, heat in zip(traffic, heats[3:], strict=True)
        ]
        parts = [
            racer_fitness.driving(alone, settings, strictness).mean(axis=1),
            racer_fitness.driving(cars, settings, _CARE * strictness).mean(axis=1),
            racer_fitness.recovering(recovery).mean(axis=1),
            sum(raced) / len(raced),
        ]
        return Measures(np.where(np.isfinite(genomes.sum(axis=1)), parts, np.nan))

    def score(self, measures: Measures, epoch: int) -> Scores:
        parts = np.array([centred_ranks(part) for part in measures.values])
        steps = sum(int((heat.who == Who.LEARNER).sum()) * heat.scenario.ticks for heat in self._heats(epoch))
        return Scores(
            parts=np.where(np.isfinite(measures.values).all(axis=0), parts, np.nan),
            skills=dict(zip(_PARTS, measures.values, strict=True)),
            agent_steps=parts.shape[1] * steps // self._game.decision_ticks,
            notes={},
        )

    def _validation_heats(self, atlas: Atlas) -> dict[str, list[Scenario]]:
        settings, rng, count = self.settings, seeds.stream(0, "validation"), len(atlas.tracks)
        usual = starts.draw_cars(settings, rng, True)

        def lapping(karts: Any, cars: starts.Cars, pace: Any = 1.0) -> Staged:
            station = (atlas.stations[karts % count] * (karts * 0.382 % 1)).astype(int)
            return Staged(
                StartingGrid(track=karts % count, station=station, heat=KARTS, car=cars, dials={"pace": pace})
            )

        waves = np.arange(4 * KARTS_PER_RACE).reshape(-1, KARTS_PER_RACE)
        chasing = np.where(KARTS, Who.TEACHER, Who.LEARNER)
        stages = {
            "alone": [lapping(karts, usual) for karts in waves],
            "cars": [
                lapping(karts, starts.draw_cars(settings, rng, False), np.minimum(KARTS / 4, 1)) for karts in waves
            ],
            "traffic": [Staged(replace(behind(7), track=n % count, car=usual), chasing) for n in range(32)],
            "recovery": [Staged(starts.mishaps(atlas, rng, KARTS % 3, usual)) for _ in range(12)],
        }
        seconds = {"recovery": _RECOVERY_SECONDS}
        return {
            part: [stage.scenario(atlas, self._game, seconds.get(part, _VALIDATION_SECONDS)) for stage in its]
            for part, its in stages.items()
        }

    def validations(self) -> list[str]:
        return sorted(self._validation, key="traffic".__ne__)  # the longest first

    def validate(self, agent: Agent, part: str) -> dict[str, float]:
        genome = agent.genome
        waves = np.concatenate([scenario.run(self._plan, genome[None]) for scenario in self._validation[part]])
        race, drive = (
            waves["race"],
            racer_fitness.driving(waves, self.settings, _CARE if part == "cars" else 1) / _VALIDATION_SECONDS,
        )
        if part == "recovery":
            return {"recovered": float(racer_fitness.is_racing(waves).mean())}
        if part == "traffic":
            passed, contacts = racer_fitness.places_gained(waves)[:, 0].mean(), race["contacts"][:, 0].mean()
            return {"traffic": float(drive[:, 0].mean()), "passed": float(passed), "contacts": float(contacts)}
        if part == "cars":
            return {"cars": float(drive.mean())}
        return {
            "drive": float(drive.mean()),
            "speed": float(race["progress"].mean() / _VALIDATION_SECONDS),
            "off_road": float(race["off_road_ticks"].mean() * DT / _VALIDATION_SECONDS),
            "barrier_hits": float(race["barrier_hits"].mean()),
        }

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        results = {name: value for part in parts for name, value in part.items()}
        metres = results["drive"] + results["cars"] / 2 + results["traffic"] / 3
        return results | {
            "score": metres / 10 + results["recovered"] / 2 + results["passed"] / 30 - results["contacts"] / 10
        }

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return Agent(
            world=RACER,
            network=self.network,
            genome=genome,
            senses=SENSES,
            actions=ACTIONS,
            decisions_per_second=self.settings.decisions_per_second,
            about=about,
        )
