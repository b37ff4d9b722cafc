"""The task that evolves a racer: each epoch's starts, the pool of past selves, and the fixed validation set."""

import collections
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
from evoarena.worlds.kart.racer.mirroring import parts_of, search_of
from evoarena.worlds.kart.racer.racer_channels import ACTIONS, SENSES
from evoarena.worlds.kart.racer.racer_settings import RACER, RacerSettings
from evoarena.worlds.kart.racer.starts import Staged, Who
from evoarena.worlds.kart.sim.scenarios import KARTS, Scenario, StartingGrid, behind
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import racing_tracks, tight_tracks, winding_tracks
from evoarena.worlds.kart.tracks.stored_tracks import keep_tracks
from evoarena.worlds.kart.tracks.track import Track

_POOL_SIZE = 4  # past selves that are kept as rivals
_POOL_EPOCHS = 100  # from one past self to the next
_RECOVERY_SECONDS = 8
_VALIDATION_SECONDS = 100
_VALIDATION_TRACKS = 32
_LENIENT_EPOCHS = 100  # fault costs rise from 0 over these; at full cost from the start, standing still would win
_FAULT_WEIGHTS = {"cars": 3, "arcade": 0.4, "tight": 2, "turn_rate": 2}  # multiplies the faults of a part


class _RacerState(Form):
    pool: Annotated[list[Genome], Field(max_length=_POOL_SIZE)]


class _Conditions(NamedTuple):
    epoch: int
    past_self: Floats


class _Circuits(NamedTuple):
    atlas: Atlas
    wide: range  # the indices of the wide tracks in the atlas
    tight: range  # those of the tight and winding tracks


class _Heat(NamedTuple):
    part: str  # of the fitness
    scenario: Scenario
    who: np.typing.NDArray[np.int64]


class RacerTask(Task, Judge):
    """The task trains and validates on the given tracks. Without any, it generates a separate set for each."""

    def __init__(self, settings: RacerSettings, tracks: Sequence[Track] = ()) -> None:
        self.settings = settings
        self.network = settings.network
        self._tracks = tracks
        self.search = search_of(settings)
        self.simulated_seconds = settings.epoch_seconds
        self._plan = plan_of(self.network)
        self._game = settings.game
        self._pool = list[Floats]()
        self.judge = self
        self._heats = EpochDraws(self._draw_heats)
        self._circuits = self._lay_circuits(settings.seed, "training track", settings.generated_tracks)
        unseen = self._circuits if tracks else self._lay_circuits(0, "validation track", _VALIDATION_TRACKS)
        self._validation = self._validation_heats(unseen)

    def _lay_circuits(self, seed: int, purpose: str, count: int) -> _Circuits:
        """Generate `count` wide tracks, and for a versatile racer as many tight or winding ones.

        If the user gave tracks, those serve as both kinds.
        """
        if self._tracks:
            return _Circuits(Atlas(self._tracks, racing=True), *[range(len(self._tracks))] * 2)
        small = count * self.settings.versatile
        tight = tight_tracks(seed, f"tight {purpose}", small // 2)
        tight += winding_tracks(seed, f"winding {purpose}", small - small // 2)
        atlas = Atlas([*racing_tracks(seed, purpose, count), *tight], racing=True)
        return _Circuits(atlas, range(count), range(count, count + len(tight)))

    def _scenario(self, stage: Staged, atlas: Atlas, seconds: float) -> Scenario:
        return stage.scenario(atlas, self._game, seconds, is_versatile=self.settings.versatile)

    def __reduce__(self) -> tuple[Any, ...]:
        return RacerTask, (self.settings, self._tracks)

    def begin(self, folder: RunFolder[Any]) -> None:
        keep_tracks(folder, self._tracks)
        kinds = list(filter(None, self.settings.cars))
        if len(kinds) == 1 and all(low == high for low, high in kinds[0].values()):
            car = ", ".join(f"{name} {low:g}" for name, (low, _) in kinds[0].items() if low)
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
        settings = self.settings
        rng = seeds.stream(self.settings.seed, "scenarios", epoch)
        atlas, wide, tight = self._circuits
        every = range(len(atlas.tracks))
        stages = [
            ("alone", starts.solo(atlas, wide, settings, rng, is_usual=True)),
            ("cars", starts.solo(atlas, wide, settings, rng, is_usual=False)),
            ("recovery", starts.recovery(atlas, settings, rng)),
            *(("traffic", starts.traffic(atlas, wide, settings, rng)) for _ in range(settings.traffic_waves)),
        ]
        if settings.versatile:
            stages.append(("tight", starts.solo(atlas, tight, settings, rng, is_usual=KARTS % 4 != 3)))
            stages.append(("turn_rate", starts.solo(atlas, every, settings, rng, is_usual=False, turn_rate_share=1)))
            stages.append(("arcade", starts.arcade(atlas, settings, rng)))
        seconds = {"recovery": _RECOVERY_SECONDS}
        return [
            _Heat(part, self._scenario(stage, atlas, seconds.get(part, settings.epoch_seconds)), stage.who)
            for part, stage in stages
        ]

    def _drive(self, heat: _Heat, genomes: Floats, past_self: Floats) -> Waves:
        if Who.PAST_SELF not in heat.who:
            return heat.scenario.run(self._plan, genomes)
        weights = aligned_zeros((*genomes.shape, WIDTH))
        weights[:] = np.where(heat.who == Who.PAST_SELF, past_self[:, None], genomes[..., None])
        return heat.scenario.run(self._plan, weights)

    def measure(self, genomes: Floats, conditions: _Conditions) -> Measures:
        settings = self.settings
        strictness = min(conditions.epoch / _LENIENT_EPOCHS, 1)
        weights = self.search.decode(genomes)
        past_self = self.search.decode(conditions.past_self)
        earned = collections.defaultdict(list)
        for heat in self._heats(conditions.epoch):
            waves = self._drive(heat, weights, past_self)
            if heat.part == "recovery":
                fitness = racer_fitness.recovering(waves)
            elif heat.part == "traffic":
                fitness = racer_fitness.racing(waves, settings, strictness)
            else:
                fitness = racer_fitness.driving(waves, settings, _FAULT_WEIGHTS.get(heat.part, 1) * strictness)
            earned[heat.part].append(fitness[:, heat.who == Who.LEARNER].mean(axis=1))
        parts = [sum(earned[part]) / len(earned[part]) for part in parts_of(settings)]
        return Measures(np.where(np.isfinite(genomes.sum(axis=1)), parts, np.nan))

    def score(self, measures: Measures, epoch: int) -> Scores:
        parts = np.array([centred_ranks(part) for part in measures.values])
        steps = sum(int((heat.who == Who.LEARNER).sum()) * heat.scenario.ticks for heat in self._heats(epoch))
        return Scores(
            parts=np.where(np.isfinite(measures.values).all(axis=0), parts, np.nan),
            skills=dict(zip(parts_of(self.settings), measures.values, strict=True)),
            agent_steps=parts.shape[1] * steps // self._game.decision_ticks,
            notes={},
        )

    def _validation_heats(self, circuits: _Circuits) -> dict[str, list[Scenario]]:
        settings = self.settings
        rng = seeds.stream(0, "validation")
        atlas = circuits.atlas
        count = len(circuits.wide)
        usual = starts.draw_cars(settings, rng, True)

        def lapping(karts: Any, cars: starts.Cars, pace: Any = 1.0, tracks: range = circuits.wide) -> Staged:
            track = tracks.start + karts % count
            station = (atlas.stations[track] * (karts * 0.382 % 1)).astype(int)
            return Staged(StartingGrid(track=track, station=station, heat=KARTS, car=cars, dials={"pace": pace}))

        waves = np.arange(4 * KARTS_PER_RACE).reshape(-1, KARTS_PER_RACE)
        chasing = np.where(KARTS, Who.TEACHER, Who.LEARNER)
        stages = {
            "alone": [lapping(karts, usual) for karts in waves],
            "cars": [
                lapping(karts, starts.draw_cars(settings, rng, False, 0), np.minimum(KARTS / 4, 1)) for karts in waves
            ],
            "traffic": [Staged(replace(behind(7), track=n % count, car=usual), chasing) for n in range(32)],
            "recovery": [Staged(starts.mishaps(atlas, rng, KARTS % 3, usual)) for _ in range(12)],
        }
        if settings.versatile:
            stages["tight"] = [lapping(karts, usual, tracks=circuits.tight) for karts in waves]
            stages["turn_rate"] = [lapping(karts, starts.draw_cars(settings, rng, False, 1)) for karts in waves]
        seconds = {"recovery": _RECOVERY_SECONDS}
        return {
            part: [self._scenario(stage, atlas, seconds.get(part, _VALIDATION_SECONDS)) for stage in its]
            for part, its in stages.items()
        }

    def validations(self) -> list[str]:
        return sorted(self._validation, key="traffic".__ne__)  # traffic first, since it takes longest

    def validate(self, agent: Agent, part: str) -> dict[str, float]:
        genome = agent.genome
        waves = np.concatenate([scenario.run(self._plan, genome[None]) for scenario in self._validation[part]])
        race = waves["race"]
        drive = racer_fitness.driving(waves, self.settings, _FAULT_WEIGHTS.get(part, 1)) / _VALIDATION_SECONDS
        if self.settings.versatile:
            drive = drive.clip(min=0)  # or one car that is stuck on the grass would outweigh all the others
        if part == "recovery":
            return {"recovered": float(racer_fitness.is_racing(waves).mean())}
        if part == "traffic":
            passed = racer_fitness.places_gained(waves)[:, 0].mean()
            contacts = race["contacts"][:, 0].mean()
            return {"traffic": float(drive[:, 0].mean()), "passed": float(passed), "contacts": float(contacts)}
        if part != "alone":
            return {part: float(drive.mean())}
        return {
            "drive": float(drive.mean()),
            "speed": float(race["progress"].mean() / _VALIDATION_SECONDS),
            "off_road": float(race["off_road_ticks"].mean() * DT / _VALIDATION_SECONDS),
            "barrier_hits": float(race["barrier_hits"].mean()),
        }

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        results = {name: value for part in parts for name, value in part.items()}
        metres = results["drive"] + results["cars"] / 2 + results["traffic"] / 3
        metres += (results.get("tight", 0.0) + results.get("turn_rate", 0.0)) / 2
        return results | {
            "score": metres / 10 + results["recovered"] / 2 + results["passed"] / 30 - results["contacts"] / 10
        }

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return Agent(
            world=RACER,
            network=self.network,
            genome=genome,
            senses=SENSES[: self.network.inputs],
            actions=ACTIONS,
            decisions_per_second=self.settings.decisions_per_second,
            about=about,
        )
