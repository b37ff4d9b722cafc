"""Evolving an agent in a Gymnasium environment, with a normalisation that may follow training."""

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np

from evoarena.brains.agent import Agent, Scaling
from evoarena.errors import InputError, Notify
from evoarena.games.episodic import FAILED, EpisodicTask
from evoarena.games.gym.episodes import Wiring, redrawn_seed
from evoarena.games.gym.lockstep import Lockstep
from evoarena.games.gym.normalisation import Moments
from evoarena.games.gym.settings import GymSettings
from evoarena.kernels.lanes import Floats
from evoarena.runs.folder import RunFolder
from evoarena.runs.forms import Form, Number, finite_array, validated
from evoarena.runs.task import Measures, Scores

if TYPE_CHECKING:
    from evoarena.games.stepped import SteppedGame

STEP_LIMIT = "step_limit"  # in an agent's `about`: what max_steps = 0 came to
_REDRAWS = 8


class Conditions(NamedTuple):
    seeds: list[int]
    inputs: Scaling | None


class _StoredMoments(Form):
    steps: Number
    mean: Annotated[Any, finite_array(np.float64)]
    variance: Annotated[Any, finite_array(np.float64)]
    floor: Annotated[Any, finite_array(np.float64)]


class GymTask(EpisodicTask):
    """A member's measures are its return in each episode, then its steps, its cut episodes, whether a start was drawn
    again, and the steps and the moments of its first episode.

    The `moments` move only in a run. For `Fitness`, a genome means the same in every call.
    """

    def __init__(
        self, game: "SteppedGame", settings: GymSettings, wiring: Wiring, moments: Moments | None, workers: int | None
    ) -> None:
        super().__init__(game, settings)
        self._wiring, self._workers, self._is_limit_found = wiring, workers, not settings.max_steps
        self._moments = self._next_moments = moments
        self._notify: Notify | None = None
        self._said: set[str] = set()

    def begin(self, folder: RunFolder[Any]) -> None:
        self._notify = folder.notify

    def _say_once(self, topic: str, notice: str) -> None:
        if self._notify and topic not in self._said:
            self._said.add(topic)
            self._notify(notice)

    @property
    def _inputs(self) -> Scaling | None:
        return self._moments.scaling if self._moments else self.blank.inputs

    def groups(self, members: int) -> list[slice] | None:
        """Enough members to fill the lanes, unless that would leave a worker idle."""
        if self._workers in (None, 1) or self._wiring.copies == 1:
            return None
        size = min(-(-self._wiring.copies // self.settings.episodes), -(-members // (self._workers or 1)))
        return [slice(start, min(start + size, members)) for start in range(0, members, size)]

    def conditions(self, epoch: int, best: Floats) -> Conditions:
        return Conditions(super().conditions(epoch, best).seeds.tolist(), self._inputs)

    def measure(self, genomes: Floats, conditions: Conditions) -> Measures:
        agent = dataclasses.replace(self.blank, inputs=conditions.inputs)
        played = Lockstep(self._wiring, agent, genomes, conditions.seeds).play()
        counts = [played.steps.sum(axis=1), played.is_cut.sum(axis=1), np.full(len(genomes), bool(played.redrawn))]
        tallied = played.steps[:, 0] * np.isfinite(played.returns[:, 0])
        values = np.vstack([played.returns.T, *counts, tallied, played.moments.reshape(len(genomes), -1).T])
        return Measures(values, played.fault or played.redrawn)

    def redrawn(self, conditions: Conditions, measures: Measures, attempt: int) -> Conditions | None:
        """An episode that fails for every member is the environment's fault."""
        is_unfit = np.asarray(np.isnan(measures.values[: len(conditions.seeds)]).all(axis=1))
        if attempt == _REDRAWS or not is_unfit.any():
            return None
        self._say_once("failed", f"An episode that fails for every member is drawn again: {measures.notice}.")
        seeds = [redrawn_seed(seed) if unfit else seed for seed, unfit in zip(conditions.seeds, is_unfit, strict=True)]
        return conditions._replace(seeds=seeds)

    def score(self, measures: Measures, epoch: int) -> Scores:
        returns, (steps, cut, redrawn, tallied), moments = np.split(
            measures.values, self.settings.episodes + np.array([0, 4])
        )
        if cut.any():
            self._say_once("cut", f"Epoch {epoch + 1}: {cut_notice(self._wiring)}.")
        if redrawn.any():
            self._say_once("redrawn", f"An episode that cannot be started is drawn again: {measures.notice}.")
        if self._moments and self._notify:
            self._next_moments = self._moments.updated(float(tallied.sum()), *moments.sum(axis=1).reshape(2, -1))
        mean = np.ascontiguousarray(returns.T).mean(axis=1)
        return super().score(Measures(np.array([mean, steps]), measures.notice), epoch)

    def validate(self, genome: Floats, part: Any) -> dict[str, float]:
        """An episode that fails for the untrained network too is the environment's fault, and is left out."""
        agent = self.agent(genome, {})
        returns = Lockstep(self._wiring, agent, agent.genome[None], part.seeds.tolist()).play().returns[0]
        if (failed := np.isnan(returns)).any():
            untrained = Lockstep(self._wiring, self.blank, self.blank.genome[None], part.seeds[failed].tolist()).play()
            if failed.all() or np.isfinite(untrained.returns).any():
                return {"score": FAILED}
        return {"score": float(returns[~failed].mean())}

    def advance(self, epoch: int, best: Floats, results: dict[str, float] | None) -> bool:
        self._moments = self._next_moments
        return False

    def state(self) -> dict[str, Any]:
        return self._moments._asdict() if self._moments else {}

    def restore(self, state: Any) -> None:
        if self._moments:
            validated(_StoredMoments, state, "the normalisation")
            moments = Moments(*(state[name] for name in Moments._fields))
            if {len(part) for part in moments[1:]} != {self.network.inputs} or min(
                moments.steps, *moments.variance
            ) < 0:
                raise InputError("the normalisation does not fit the senses")
            self._moments = self._next_moments = moments

    def pinned(self, genome: Floats, agent: Agent | None = None) -> Floats:
        if not self._moments:
            return genome
        return np.concatenate([genome, *((agent and agent.inputs) or self._moments.scaling)], dtype=np.float32)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        genes, pins = np.split(genome, [self.network.genes])
        inputs = Scaling(*pins.reshape(2, -1).tolist()) if len(pins) else self._inputs
        limit = {STEP_LIMIT: self._wiring.spec.max_steps} if self._is_limit_found else {}
        return dataclasses.replace(self.blank, genome=genes, inputs=inputs, about=about | limit)


def cut_notice(wiring: Wiring) -> str:
    return (
        f"max_steps cut episodes off after {wiring.spec.max_steps:,} steps, before the environment ended them, "
        "and their returns count only that far"
    )
