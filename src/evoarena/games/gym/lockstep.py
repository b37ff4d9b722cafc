"""Playing up to eight episodes in lockstep, so that one call of a kernel decides for all of them.

Each has a lane: a copy of the environment, and a column of the weights. When it ends, the next takes that lane. No
result depends on the lane, or on what is played beside it.
"""

import itertools
import math
import time
from dataclasses import dataclass

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of, side_by_side
from evoarena.errors import InputError
from evoarena.games.gym.deciding import decide
from evoarena.games.gym.environments import discard, watchdog
from evoarena.games.gym.episodes import BAD_OBSERVATION, BAD_REWARD, Connection, Wiring, cause_of, reward_number
from evoarena.kernels.lanes import Floats

_LOOKS = 10  # at the episodes' times, within episode_seconds


@dataclass(slots=True)
class _Lane:
    number: int
    connection: Connection
    member: int
    episode: int
    total: float = 0.0
    steps: int = 0
    seconds: float = 0.0


class Lockstep:
    """Each genome plays an episode from each seed, in `play`. The results have a row a genome and a column a seed.

    `returns` are NaN where an episode failed, and `fault` says why. `is_cut` is where max_steps ended one, and
    `redrawn` is why some start had to be drawn again. `moments` (genomes, 2, senses) are of each genome's first
    episode: the sums of the senses' distances from the agent's centre, and of their squares.
    """

    def __init__(self, wiring: Wiring, agent: Agent, genomes: Floats, seeds: list[int]) -> None:
        self._wiring, self._agent, self._genomes, self._seeds = wiring, agent, genomes, seeds
        shape, spec = (len(genomes), len(seeds)), wiring.spec
        self.returns, self.steps, self.is_cut = np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape, bool)
        self.moments, self.fault, self.redrawn = np.zeros((len(genomes), 2, len(spec.senses))), "", ""

        lanes = min(wiring.copies, math.prod(shape))
        network, genome = agent.unscaled()
        self._plan, self._weights = plan_of(network), side_by_side(genome[None])
        self._values, self._sums = self._plan.new_values(), np.zeros((lanes, 2, len(spec.senses)))
        self._senses = np.zeros((lanes, len(spec.senses)), np.float32)
        self._allowed = np.ones((lanes, spec.options), bool)
        self._waiting = itertools.product(*map(range, shape))
        self._connections: dict[int, Connection] = {}
        self._playing: dict[int, _Lane] = {}
        self._unscaled = -1, genome

    def play(self) -> "Lockstep":
        seconds = self._wiring.environment.seconds
        with watchdog.allowing(seconds * (1 + 1 / _LOOKS)):
            for number in range(len(self._senses)):
                self._begin(number)
            while self._playing:
                started = time.perf_counter()
                self._step_until(started + seconds / _LOOKS)
                self._charge(time.perf_counter() - started)
        return self

    def _step_until(self, deadline: float) -> None:
        actions, inputs, limit = self._wiring.actions, self._agent.inputs, self._wiring.spec.max_steps
        rows = np.zeros((len(self._senses), len(actions.controls)))
        controls, build = np.column_stack([actions.counts, actions.low, actions.high]), actions.builder(rows)
        centre = np.array(inputs.centre, float) if inputs else np.zeros(self._senses.shape[1])
        state = self._plan, self._weights, self._values, self._senses, self._allowed, controls, rows, centre, self._sums
        while self._playing and time.perf_counter() < deadline:
            unsound, chosen = decide(*state), build()
            for lane in list(self._playing.values()):
                if unsound >> lane.number & 1:
                    self._end(lane, BAD_OBSERVATION)
                    continue
                connection = lane.connection
                try:
                    observation, reward, terminated, truncated, info = connection.env.step(chosen[lane.number])
                    lane.total += reward_number(reward)
                    lane.steps += 1
                    if not (terminated or truncated or lane.steps >= limit):
                        connection.write(observation)
                        if connection.write_mask:
                            connection.write_mask(observation, info)
                        continue
                except Exception as error:
                    self._end(lane, cause_of(error))
                else:
                    self.is_cut[lane.member, lane.episode] = not (terminated or truncated)
                    self._end(lane, "" if math.isfinite(lane.total) else BAD_REWARD)

    def _charge(self, seconds: float) -> None:
        """Share that time among the episodes that are under way."""
        environment = self._wiring.environment
        for lane in self._playing.values():
            lane.seconds += seconds / len(self._playing)
            if lane.seconds > environment.seconds:
                raise InputError(
                    f"an episode of {environment.name} took over episode_seconds ({environment.seconds:g}); raise "
                    "that, or lower max_steps. A run goes on from its last checkpoint"
                )
        watchdog.set(watchdog.seconds)

    def _begin(self, number: int) -> None:
        """Give the lane to the next episode that can be started, if one is left."""
        for member, episode in self._waiting:
            if number not in self._connections:
                connection = Connection(self._wiring, self._senses[number], self._allowed[number], number)
                self._connections[number] = connection
            lane, started = _Lane(number, self._connections[number], member, episode), time.perf_counter()
            try:
                self.redrawn = lane.connection.reset(self._seeds[episode]) or self.redrawn
            except InputError as error:
                self._record(lane, str(error))
                continue
            finally:
                if time.perf_counter() - started > self._wiring.environment.seconds / _LOOKS**2:
                    watchdog.set(watchdog.seconds)
            if self._unscaled[0] != member:
                self._unscaled = member, self._agent.unscaled(self._genomes[member])[1]
            self._weights[:, number], self._values[:, number], self._sums[number] = self._unscaled[1], 0, 0
            self._playing[number] = lane
            return

    def _end(self, lane: _Lane, fault: str) -> None:
        self._record(lane, fault)
        del self._playing[lane.number]
        self._begin(lane.number)

    def _record(self, lane: _Lane, fault: str) -> None:
        at = lane.member, lane.episode
        self.returns[at], self.steps[at] = math.nan if fault else lane.total, lane.steps
        if fault:
            self.fault = self.fault or fault
            discard(self._connections.pop(lane.number).env)
        elif lane.episode == 0:
            self.moments[lane.member] = self._sums[lane.number]
