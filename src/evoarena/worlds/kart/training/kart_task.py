"""The kart world as something to evolve: each epoch's scenarios, the fitness, and the fixed validation set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of, side_by_side
from evoarena.evaluators.evaluator import split_evenly
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.learners.evolution.epoch_draws import EpochDraws
from evoarena.learners.evolution.task import Measures, Scores, Search, Task
from evoarena.optimizers.ranking import centred_ranks, z_scores
from evoarena.runs.learner import Judge
from evoarena.runs.storage.folder import RunFolder
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.kart_channels import ACTIONS, SENSES
from evoarena.worlds.kart.sim.scenarios import Scenario, StartingGrid, grid, scattered
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE
from evoarena.worlds.kart.skills.beats import Numbers, beat_score
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import practice_tracks, tight_tracks, validation_tracks
from evoarena.worlds.kart.tracks.stored_tracks import keep_tracks
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.training import skill_fitness
from evoarena.worlds.kart.training.wiring import search_together

VALIDATION_SECONDS = 150
GOOD_SPEED = 10.0  # m/s of driving that weigh as much in the validation score as perfect algebra or perfect beats


class KartTask(Task, Judge):
    """Trains on the given tracks and validates on them too; without any, on two sets of generated ones."""

    def __init__(self, settings: KartSettings, tracks: Sequence[Track] = ()) -> None:
        self.settings, self.network, self._tracks = settings, settings.network, tracks
        self._short_waves = EpochDraws(self._draw_short_waves, turn=2)
        self.search, self.simulated_seconds = self.search_of(settings), settings.epoch_seconds
        self.judge = self
        self._plan = plan_of(self.network)
        self.atlas = Atlas(tracks or _training_tracks(settings))
        self._validation = self._validation_scenarios(self.atlas if tracks else Atlas(_validation_tracks(settings)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.settings, self._tracks)

    @staticmethod
    def search_of(settings: KartSettings) -> Search:
        return search_together(settings)

    @property
    def steps_a_member(self) -> int:
        settings = self.settings
        karts = settings.waves_per_epoch * KARTS_PER_RACE if settings.waves == "copies" else 1
        return karts * settings.wave_ticks // settings.decision_ticks

    def begin(self, folder: RunFolder[Any]) -> None:
        keep_tracks(folder, self._tracks)

    def groups(self, members: int, workers: int | None) -> list[slice] | None:
        """Every member costs the same, and each share repeats some work under the GIL, so a worker gets one share."""
        if self.settings.waves == "copies":
            return split_evenly(members, workers) if workers else None
        return [slice(wave[0], wave[-1] + 1) for wave in np.array_split(range(members), self.settings.waves_per_epoch)]

    def measure(self, genomes: Floats, epoch: int) -> Measures:
        return Measures(np.where(np.isfinite(genomes.sum(axis=1)), self.channels(genomes, epoch), np.nan))

    def channels(self, genomes: Floats, epoch: int) -> Numbers:
        """Each skill's fitness, then imitation: a column a member."""
        return (self._race_copies if self.settings.waves == "copies" else self._race_rivals)(genomes, epoch)

    def score(self, measures: Measures, epoch: int) -> Scores:
        settings, skills, (imitation, *gate) = self.settings, measures.values[:3], measures.values[3:]
        scale = centred_ranks if settings.fitness_scaling == "rank" else z_scores
        weights = settings.drive_weight, settings.algebra_weight, settings.beat_weight
        parts = np.array([weight * scale(skill) for weight, skill in zip(weights, skills, strict=True)])
        parts = np.vstack([parts, *(settings.algebra_weight * scale(row) for row in gate)])
        parts[0] += settings.imitation_weight * (1 - settings.authority(epoch)) * scale(imitation)
        is_sound = np.isfinite(skills).all(axis=0)
        return Scores(
            parts=np.where(is_sound, parts, np.nan),
            skills=dict(zip(skill_fitness.SKILLS, skills, strict=True)),
            agent_steps=len(imitation) * self.steps_a_member,
            notes={"authority": settings.authority(epoch)},
        )

    def _scenario(self, start: StartingGrid, epoch: int, rng: np.random.Generator | None) -> Scenario:
        scenario = Scenario(self.atlas, start, self.settings, rng, ticks=self.settings.wave_ticks)
        scenario.set_authority(self.settings.authority(epoch))
        return scenario

    def _draw_short_waves(self, epoch: int) -> list[Scenario]:
        rng, scenarios = seeds.stream(self.settings.seed, "scenarios", epoch), []
        for _ in range(self.settings.waves_per_epoch):
            scenarios.append(self._scenario(scattered(self.atlas, rng, self.settings.traffic_karts), epoch, rng))
            # A short wave is a slice of a long one; otherwise the clock would say when a crash no longer matters.
            scenarios[-1].state["rules"]["clock_start"] = rng.random(WIDTH)
        return scenarios

    def _race_copies(self, genomes: Floats, epoch: int) -> Numbers:
        """Each member drives all eight karts of the same short waves."""
        scenarios = self._short_waves(epoch)
        results = (self._fitness(scenario.run(self._plan, genomes), epoch) for scenario in scenarios)
        return np.asarray(sum(channels.mean(axis=-1) for channels in results) / len(scenarios))

    def _race_rivals(self, genomes: Floats, epoch: int) -> Numbers:
        """Up to eight members race each other from a grid."""
        rng = seeds.stream(self.settings.seed, "scenarios", epoch)
        scenario = self._scenario(grid(int(rng.integers(len(self.atlas.tracks))), len(genomes)), epoch, rng)
        scenario.state["rules"]["clock_ticks"] = scenario.ticks
        waves = scenario.run(self._plan, side_by_side(genomes)[None])
        return self._fitness(waves, epoch)[:, 0, : len(genomes)]

    def _fitness(self, waves: Waves, epoch: int) -> Numbers:
        return skill_fitness.channels(waves, self.settings, epoch)

    def _validation_scenarios(self, atlas: Atlas) -> list[Scenario]:
        """Waves of karts that are alone, spread over the tracks and around them, from a standstill."""
        game = self.settings.model_copy(update={"question_seconds": 0.5, "respawn": False})
        rng, scenarios = seeds.stream(0, "validation"), []
        count = self.settings.validation_waves * KARTS_PER_RACE
        for karts in np.arange(count).reshape(-1, KARTS_PER_RACE):
            track = karts * len(atlas.tracks) // count
            start = StartingGrid(
                track=track, station=(atlas.stations[track] * (karts * 0.382 % 1)).astype(int), heat=karts
            )
            scenarios.append(Scenario(atlas, start, game, rng, ticks=game.ticks(VALIDATION_SECONDS)))
            scenarios[-1].state["rules"]["clock_start"] = rng.random(WIDTH)
        return scenarios

    def validations(self) -> range:
        return range(self.settings.validation_waves)

    def validate(self, agent: Agent, part: int) -> dict[str, float]:
        waves = self._validation[part].run(self._plan, agent.genome[None])
        return {name: float(values.mean()) for name, values in results_of(waves, self.settings).items()}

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


def _training_tracks(settings: KartSettings) -> list[Track]:
    tight = round(settings.tight_share * settings.generated_tracks)
    usual = practice_tracks(settings.seed, "training track", settings.generated_tracks - tight)
    return usual + tight_tracks(settings.seed, "tight training track", tight)


def _validation_tracks(settings: KartSettings) -> list[Track]:
    """One for each kart."""
    count = settings.validation_waves * KARTS_PER_RACE
    tight = round(settings.tight_share * count)
    usual = validation_tracks()[: count - tight]
    further = practice_tracks(0, "further validation track", count - tight - len(usual))
    return usual + further + tight_tracks(0, "tight validation track", tight)


def results_of(
    waves: Waves, settings: KartSettings, scale: NDArray[np.bool] | None = None
) -> dict[str, NDArray[np.float64]]:
    """For each kart of each wave, as validation reports it. `scale` is as for `beat_parts`."""
    beats = skill_fitness.beat_measures(waves, scale)
    race, quiz, seconds = waves["race"], waves["quiz"], waves["tick"][:, None] * DT
    results = {
        "drive": skill_fitness.driving(waves, settings) / seconds,
        "speed": race["progress"] / seconds,
        "off_road": race["off_road_ticks"] * DT / seconds,
        "barrier_hits": race["barrier_hits"],
        "algebra": quiz["correct"] / np.maximum(quiz["asked"], 1),
        "beat": beat_score(beats),
    }
    playing = skill_fitness.playing(waves, settings.stray_note_cost, beats)
    return results | {"score": results["drive"] / GOOD_SPEED + results["algebra"] + playing / 3}
