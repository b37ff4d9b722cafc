"""The kart world as something to evolve: each epoch's scenarios, the fitness, and the fixed validation set."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of, side_by_side
from evoarena.evaluators.threads import Evaluator, dwindling_shares
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import joined
from evoarena.optimizers.ranking import centred_ranks, z_scores
from evoarena.runs.task import Scores
from evoarena.worlds.kart import fitness
from evoarena.worlds.kart.atlas import Atlas
from evoarena.worlds.kart.beats import Numbers
from evoarena.worlds.kart.channels import ACTIONS, SENSES
from evoarena.worlds.kart.generator import BUILT_IN, built_in_track, lay_track
from evoarena.worlds.kart.scenarios import Scenario, Start, grid, scattered
from evoarena.worlds.kart.settings import KartSettings
from evoarena.worlds.kart.state import DT
from evoarena.worlds.kart.track import Track
from evoarena.worlds.kart.wiring import search_of

VALIDATION_SECONDS = 150
_GOOD_SPEED = 10.0  # m/s of driving that weigh as much in the validation score as perfect algebra or perfect beats


class KartTask:
    """Trains on the given tracks and validates on them too; without any, on generated and built-in ones."""

    def __init__(self, settings: KartSettings, tracks: Sequence[Track] = ()) -> None:
        self.settings, self.network = settings, settings.network
        self.search = search_of(settings)
        self._plan = plan_of(self.network)
        generated = (
            lay_track(f"training-{index}", seeds.stream(settings.seed, "training track", index))
            for index in range(settings.generated_tracks)
        )
        self.atlas = Atlas(tracks or list(generated))
        self._validation = self._validation_scenarios(self.atlas if tracks else Atlas([*map(built_in_track, BUILT_IN)]))
        if settings.waves == "rivals":  # compile now, rather than on the first epoch's clock
            idle = Scenario(self.atlas, grid(0), settings, seeds.stream(0, "warm-up"), ticks=1)
            idle.run(self._plan, side_by_side(np.zeros((1, self.network.genes), np.float32))[None])

    def score(self, population: Floats, epoch: int, evaluator: Evaluator) -> Scores:
        settings = self.settings
        race = self._race_copies if settings.waves == "copies" else self._race_rivals
        *skills, imitation = race(population, epoch, evaluator)
        scale = centred_ranks if settings.fitness_scaling == "rank" else z_scores
        weights = settings.drive_weight, settings.algebra_weight, settings.beat_weight
        parts = np.array([weight * scale(skill) for weight, skill in zip(weights, skills, strict=True)])
        parts[0] += settings.imitation_weight * (1 - settings.authority(epoch)) * scale(imitation)
        is_sound = np.isfinite(skills).all(axis=0) & np.isfinite(population.sum(axis=1))
        karts = len(population) * (settings.waves_per_epoch * WIDTH if settings.waves == "copies" else 1)
        return Scores(
            parts=np.where(is_sound, parts, np.nan),
            skills=dict(zip(fitness.SKILLS, skills, strict=True)),
            agent_steps=karts * settings.wave_ticks // settings.decision_ticks,
            notes={"authority": settings.authority(epoch)},
        )

    def _scenario(self, start: Start, epoch: int, rng: np.random.Generator) -> Scenario:
        scenario = Scenario(self.atlas, start, self.settings, rng, ticks=self.settings.wave_ticks)
        scenario.set_authority(self.settings.authority(epoch))
        return scenario

    def _race_copies(self, population: Floats, epoch: int, evaluator: Evaluator) -> Numbers:
        """Each member drives all eight karts of the same short waves."""
        rng, scenarios = seeds.stream(self.settings.seed, "scenarios", epoch), []
        for _ in range(self.settings.waves_per_epoch):
            scenarios.append(self._scenario(scattered(self.atlas, rng, self.settings.traffic_karts), epoch, rng))
            # A short wave is a slice of a long one; otherwise the clock would say when a crash no longer matters.
            scenarios[-1].state["rules"]["clock_start"] = rng.random(WIDTH)
        shares = [population[share] for share in dwindling_shares(len(population), evaluator.workers)]
        results = (joined(evaluator.map(functools.partial(s.run, self._plan), shares)) for s in scenarios)
        return np.asarray(
            sum(fitness.channels(waves, self.settings).mean(axis=-1) for waves in results) / len(scenarios)
        )

    def _race_rivals(self, population: Floats, epoch: int, evaluator: Evaluator) -> Numbers:
        """The members race each other from a grid, up to eight at a time, on one track."""

        def race(genomes: Floats) -> Numbers:
            rng = seeds.stream(self.settings.seed, "scenarios", epoch)
            scenario = self._scenario(grid(int(rng.integers(len(self.atlas.tracks))), len(genomes)), epoch, rng)
            scenario.state["rules"]["clock_ticks"] = scenario.ticks
            waves = scenario.run(self._plan, side_by_side(genomes)[None])
            return fitness.channels(waves, self.settings)[:, 0, : len(genomes)]

        return np.concatenate(evaluator.map(race, np.array_split(population, self.settings.waves_per_epoch)), axis=1)

    def _validation_scenarios(self, atlas: Atlas) -> list[Scenario]:
        """Two waves of karts that are alone, spread over the tracks and around them, from a standstill."""
        game = self.settings.model_copy(update={"question_seconds": 0.5, "respawn": False})
        rng, scenarios = seeds.stream(0, "validation"), []
        for karts in np.arange(2 * WIDTH).reshape(2, WIDTH):
            track = karts * len(atlas.tracks) // (2 * WIDTH)
            start = Start(track=track, station=(atlas.stations[track] * (karts * 0.382 % 1)).astype(int), heat=karts)
            scenarios.append(Scenario(atlas, start, game, rng, ticks=game.ticks(VALIDATION_SECONDS)))
            scenarios[-1].state["rules"]["clock_start"] = rng.random(WIDTH)
        return scenarios

    def validate(self, genome: Floats, evaluator: Evaluator) -> dict[str, float]:
        def measure(scenario: Scenario) -> dict[str, Any]:
            waves = scenario.run(self._plan, genome[None])
            race, quiz = waves["race"], waves["quiz"]
            return {
                "drive": fitness.driving(waves, self.settings) / VALIDATION_SECONDS,
                "speed": race["progress"] / VALIDATION_SECONDS,
                "off_road": race["off_road_ticks"] * DT / VALIDATION_SECONDS,
                "barrier_hits": race["barrier_hits"],
                "algebra": quiz["correct"] / quiz["asked"],
                "beat": fitness.beat(waves),
            }

        waves = evaluator.map(measure, self._validation)
        results = {name: float(np.mean([wave[name] for wave in waves])) for name in waves[0]}
        return results | {"score": results["drive"] / _GOOD_SPEED + results["algebra"] + results["beat"] / 3}

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return Agent(
            world="kart",
            network=self.network,
            genome=genome,
            senses=SENSES,
            actions=ACTIONS,
            decisions_per_second=self.settings.decisions_per_second,
            about=about,
        )
