"""Training with `skills = "apart"`: each skill's subnetwork practises by itself, and only driving needs a kart."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.evolution.epoch_draws import EpochDraws
from evoarena.learners.evolution.task import Search
from evoarena.runs.learner import Validated
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.kart_channels import Sense, sight_without
from evoarena.worlds.kart.sim.scenarios import Scenario, StartingGrid, alone
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, Drivers
from evoarena.worlds.kart.skills.beats import Numbers
from evoarena.worlds.kart.skills.practice import rehearse, sit_exam
from evoarena.worlds.kart.skills.questions import draw_questions
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.training import skill_fitness
from evoarena.worlds.kart.training.connected import ConnectedTask
from evoarena.worlds.kart.training.kart_task import GOOD_SPEED, KartTask, results_of
from evoarena.worlds.kart.training.subnetworks import search_apart, subnetworks_of

_SEEN_A_BLIND = 16  # questions in an exam, for each without its equation
_BLIND_WEIGHT = 0.5  # of the gate's score on those
_JITTER = 0.02
_BLIND_COST = 0.05  # in validation, of answering every question blind, where answering all rightly earns 1
_BLIND_SECONDS = 5


@dataclass(frozen=True)
class _Exam:
    seen: Floats  # decks of questions
    blind: Floats


class ApartTask(KartTask):
    def __init__(self, settings: KartSettings, tracks: Sequence[Track] = ()) -> None:
        super().__init__(settings, tracks)
        self._driver, self._solver, self._player = subnetworks_of(settings)
        self._bare_stage = Scenario(self.atlas, alone(0), settings, None, ticks=1)
        self._blind = self._validation[0].copy()
        self._blind.ticks = settings.ticks(_BLIND_SECONDS)
        self._blind.state["rules"]["sight"] = sight_without("equation")[:, None]
        self._exam = EpochDraws(self._draw_exam)
        self._stage = EpochDraws(self._draw_stage)

    @staticmethod
    def search_of(settings: KartSettings) -> Search:
        return search_apart(settings)

    @property
    def steps_a_member(self) -> int:
        settings = self.settings
        beats = settings.ticks(settings.beat_seconds) // settings.decision_ticks
        return super().steps_a_member + KARTS_PER_RACE * (beats + self._rounds + self._blind_rounds)

    @property
    def _rounds(self) -> int:
        return -(-self.settings.questions_per_epoch // WIDTH)

    @property
    def _blind_rounds(self) -> int:
        return -(-self._rounds // _SEEN_A_BLIND)

    def channels(self, genomes: Floats, epoch: int) -> Numbers:
        zero = np.zeros(len(genomes))
        drive, imitation = self._drive(genomes, epoch) if self.settings.drive_weight else (zero, zero)
        algebra, gate = self._solve(genomes, epoch) if self.settings.algebra_weight else (zero, zero)
        beat = self._play(genomes, epoch) if self.settings.beat_weight else zero
        return np.array([drive, algebra, beat, imitation, gate])

    def _scenario(self, start: StartingGrid, epoch: int, rng: np.random.Generator | None) -> Scenario:
        scenario = super()._scenario(start, epoch, None)
        scenario.state["rules"]["drivers"] = Drivers.ONLY_DRIVING
        return scenario

    def _drive(self, genomes: Floats, epoch: int) -> Numbers:
        plan, weights = plan_of(self._driver.network), self._driver.genomes(genomes)
        waves = [scenario.run(plan, weights) for scenario in self._short_waves(epoch)]
        results = [[self._driving(each, epoch), skill_fitness.imitation(each)] for each in waves]
        return np.asarray(np.array(results, float).mean(axis=-1).mean(axis=0))

    def _driving(self, waves: Waves, epoch: int) -> Numbers:
        return skill_fitness.driving(waves, self.settings, epoch) + skill_fitness.exit_bonus(
            waves, self.settings, self.atlas
        )

    def _draw_exam(self, epoch: int) -> _Exam:
        rng, ranges = seeds.stream(self.settings.seed, "exam", epoch), self.settings.ranges
        deck = draw_questions(rng, self._rounds + self._blind_rounds, **ranges, shared=False).deck
        deck[self._rounds :, : Sense.CHOICE_1 - Sense.A] = 0
        return _Exam(deck[: self._rounds], deck[self._rounds :])

    def _solve(self, genomes: Floats, epoch: int) -> Numbers:
        """Evidence a question, and a log score for the gate, which is best if it opens as `wrong_cost` says."""
        plan, weights, exam = plan_of(self._solver.network), self._solver.genomes(genomes), self._exam(epoch)
        totals = aligned_zeros((2, len(genomes), 3, WIDTH))
        sit_exam(exam.seen, plan, weights, plan.new_values(), totals[0])
        sit_exam(exam.blind, plan, weights, plan.new_values(), totals[1])
        evidence, boldness, caution = totals.mean(axis=-1, dtype=float).transpose(2, 0, 1)
        seen, blind = boldness + self.settings.wrong_cost * caution
        gate = seen / len(exam.seen) + _BLIND_WEIGHT * blind / len(exam.blind)
        return np.array([evidence[0] / len(exam.seen), gate])

    def _draw_stage(self, epoch: int) -> Scenario:
        rng = seeds.stream(self.settings.seed, "stage", epoch)
        stage = self._bare_stage.copy()
        # Eight karts that sensed just the same would play just the same.
        stage.state["rules"]["sight"][Sense.STEP_PHASE : Sense.CLOCK] += rng.normal(0, _JITTER, (4, WIDTH))
        return stage

    def _play(self, genomes: Floats, epoch: int) -> Numbers:
        settings, plan, waves = self.settings, plan_of(self._player.network), self._stage(epoch).copies(len(genomes))
        values = aligned_zeros((len(genomes), plan.rows, WIDTH))
        rehearse(waves, plan, self._player.genomes(genomes), values, settings.ticks(settings.beat_seconds))
        return np.asarray(skill_fitness.practising(waves, settings.strictness(epoch)).mean(axis=-1))

    def validate(self, agent: Agent, part: int) -> dict[str, float]:
        """Wrong answers cost too, and so does answering when the equation cannot be seen."""
        waves = self._validation[part].run(self._plan, agent.genome[None])
        unseen = self._blind.run(self._plan, agent.genome[None])["quiz"]
        results = results_of(waves, self.settings) | {
            "wrong": waves["quiz"]["wrong"] / np.maximum(waves["quiz"]["asked"], 1),
            "answered_blind": (unseen["correct"] + unseen["wrong"]) / np.maximum(unseen["asked"], 1),
            "playing": skill_fitness.playing(waves, self.settings.stray_note_cost),
        }
        means = {name: float(values.mean()) for name, values in results.items()}
        return means | {"score": sum(self._merits(means))}

    def _merits(self, results: dict[str, float]) -> tuple[float, float, float]:
        mistakes = self.settings.wrong_cost * results["wrong"] + _BLIND_COST * results["answered_blind"]
        return results["drive"] / GOOD_SPEED, results["algebra"] - mistakes, results["playing"] / 3

    def crossed(self, champion: Validated, rival: Validated) -> Floats | None:
        is_kept = np.greater(self._merits(champion.results), self._merits(rival.results))
        if is_kept.all() or not is_kept.any():
            return None
        genome = rival.genome.copy()
        for subnetwork in itertools.compress((self._driver, self._solver, self._player), is_kept):
            genome[subnetwork.places] = champion.genome[subnetwork.places]
        return genome


def task_for(settings: KartSettings) -> type[KartTask]:
    if settings.skills == "apart":
        return ApartTask
    return ConnectedTask if settings.subnetworks else KartTask
