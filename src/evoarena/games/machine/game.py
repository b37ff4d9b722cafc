"""A game whose rules are functions in machine code, whichever language they came from."""

import contextlib
import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.controls import option_counts
from evoarena.brains.forward import Plan, plan_of
from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError, Notify
from evoarena.evaluators import whereabouts
from evoarena.evaluators.base import Evaluator
from evoarena.evaluators.threads import give_way
from evoarena.files import write_atomically
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.files import split_source
from evoarena.games.machine import driver
from evoarena.games.machine.block import Rules, new_blocks
from evoarena.games.machine.checking import check_drawing, check_rules
from evoarena.games.machine.episode import MachineEpisode
from evoarena.games.rounds import Opponent, Played, Round
from evoarena.games.spec import RANDOM
from evoarena.games.stepped import SteppedGame
from evoarena.kernels.compiler import cache_folder, source_digest
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros, dtype_of

_STRIDE = 2_000_000  # steps at most between chances to be interrupted
_MOST_GROUPS, _CACHE_BYTES = 8, 32_000  # members play side by side while all that they use fits the first cache
_NO_NETWORK = Network(1, [Dense(1)])
_OURS, _PASSED = source_digest(Path(__file__).with_name("checking.py")), set[Path]()

_ALONE = {"population_size": 128, "episodes": 16, "validation_episodes": 256, "validate_every": 20}
_TOGETHER = _ALONE | {
    "population_size": 192,
    "sigma": 0.12,
    "learning_rate": 0.04,
    "half_life": 500,
    "weight_decay": 0.05,
    "dense_layers": [24],
    "validation_episodes": 512,
}
_STEPS_A_MEMBER, _EPISODES = 5000, (16, 128)  # a win says little, so a short game is played more often


class MachineGame(SteppedGame):
    audit_episodes = 840  # which any number of seats divides

    stale_state: NDArray[np.uint8] | None = None
    """One that `reset` must cope with as well as with the usual."""

    is_repeatable = True
    """Whether the same fingerprint always means the same game, so that one check is enough."""

    @classmethod
    @abstractmethod
    def from_file(cls, source: str, notify: Notify) -> Self: ...

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        if agent.game is None:
            raise InputError("the agent does not say which file its game is in; name that with --game")
        try:
            return cls.from_file(agent.game, notify)
        except InputError as error:
            advice = "" if split_source(agent.game)[0].exists() else ". If it has moved, name it with --game"
            raise InputError(f"the agent's game: {error}{advice}") from None

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:
        """A game that has passed is not checked again until it changes."""
        self.load(evaluator)
        passed = cache_folder() / "games" / f"{_OURS}-{self.fingerprint}.passed"
        if not (self.is_repeatable and (passed in _PASSED or os.path.exists(passed))):  # noqa: PTH110
            for notice in evaluator.map(check_rules, [self])[0]:
                notify(notice)
            _PASSED.add(passed)
            with contextlib.suppress(InputError):
                write_atomically(passed, "")

    def check(self, evaluator: Evaluator, notify: Notify) -> None:
        self.load(evaluator)
        for notice in evaluator.map(check_rules, [self])[0]:
            notify(notice)
        evaluator.map(check_drawing, [self])

    @property
    @abstractmethod
    def rules(self) -> Rules:
        """In this process."""

    def rules_of(self, entries: Sequence[int], first_state: NDArray[np.uint8]) -> Rules:
        return Rules(np.array(entries), self.spec.max_steps, np.array(option_counts(self.spec.actions)), first_state)

    @abstractmethod
    def draw(self, state: NDArray[np.uint8], canvas: Canvas) -> bool:
        """False if the game does not draw."""

    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        episodes = int(np.clip(_STEPS_A_MEMBER // self.spec.max_steps, *_EPISODES))
        return {self.spec.name: _ALONE if self.spec.players == 1 else _TOGETHER | {"episodes": episodes}}

    @property
    def function_names(self) -> list[str]:
        scripts = (f"the scripted player '{name}'" for name in self.spec.scripted)
        return ["reset", "sense", "legal", "act", *scripts, "draw"]

    def begin(self, seed: int, *, is_drawn: bool = False) -> MachineEpisode:
        return MachineEpisode(self, seed)

    def play(self, agent: Agent, genomes: Floats, episodes: Round) -> Played:
        return self._play(agent, genomes, episodes)

    def play_script(self, name: str, episodes: Round) -> Played:
        return self._play(name, np.zeros((1, _NO_NETWORK.genes), np.float32), episodes)

    def _role(self, who: Opponent) -> int:
        if isinstance(who, Agent):
            return driver.NETWORK
        return driver.RANDOM if who == RANDOM else self.spec.scripted.index(who)

    def _play(self, who: Opponent, genomes: Floats, episodes: Round) -> Played:
        rules, members, players = self.rules, len(genomes), self.spec.players
        roles = np.array([self._role(one) for one in (who, *episodes.opponents)])
        agent = who if isinstance(who, Agent) else None
        stride, values = max(_STRIDE // (len(episodes) * rules.max_steps), 1), players * 4 * _plan(agent).rows
        used = genomes[:1].nbytes + WIDTH * (len(rules.first_state) + values)
        groups = max(min(_MOST_GROUPS, _CACHE_BYTES // used, members, stride), 1)
        tested, opponents = _networks(agent, genomes, 1, groups), _opponents(episodes.opponents, groups)
        blocks = new_blocks(self.spec, len(rules.first_state), groups)
        table = driver.new_table(groups, whereabouts.marker(self.function_names))
        starts = np.zeros(len(episodes), dtype_of(driver.Start))
        starts["seed"], starts["seat"], starts["noise"] = episodes.seeds, episodes.seats, episodes.noise
        returns, steps = np.zeros((members, len(starts), players)), np.zeros((members, len(starts)), np.int64)
        for share in (slice(first, first + stride) for first in range(0, members, stride)):
            give_way()
            some = tested._replace(genomes=tested.genomes[share])
            try:
                driver.play_round(rules, blocks, table, roles, some, opponents, starts, returns[share], steps[share])
            except Exception as error:
                lane = table.lanes[table.current[0], blocks.current[table.current[0], 0]]
                raise self.failure(table.marker, table.marker[whereabouts.CALLS] - lane["begun_at"], error) from None
        returns[~(is_finite := np.isfinite(returns).all(axis=-1))] = np.nan
        return Played(returns, steps, {}, "" if is_finite.all() else "act gave a reward that is not finite")

    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        """Names the function that raised."""
        function, marker[whereabouts.FUNCTION], spec = marker[whereabouts.FUNCTION], 0, self.spec
        if not function:
            return error
        sizes = f" (the game has {len(spec.senses)} senses, {len(spec.actions)} actions and {spec.options} options)"
        return InputError(
            f"{self.function_names[function - 1]} fails at step {steps + 1} of an episode: "
            f"{str(error) or type(error).__name__}{sizes if isinstance(error, IndexError) else ''}"
        )


def _plan(agent: Agent | None) -> Plan:
    return plan_of(agent.unscaled()[0] if agent else _NO_NETWORK)


def _networks(agent: Agent | None, genomes: Floats | Sequence[Floats], roles: int, groups: int) -> driver.Networks:
    """Of the agent's shape and scaling."""
    if agent and (agent.inputs or agent.outputs):
        genomes = [agent.unscaled(genome)[1] for genome in genomes]
    plan = _plan(agent)
    values, chosen = aligned_zeros((roles, groups, plan.rows, WIDTH)), np.zeros((roles, groups), np.int64)
    return driver.Networks(plan, np.array(genomes, np.float32), values, chosen)


def _opponents(opponents: Sequence[Opponent], groups: int) -> driver.Networks:
    agent = next((one for one in opponents if isinstance(one, Agent)), None)
    blank = agent.genome if agent else np.zeros(_NO_NETWORK.genes, np.float32)
    genomes = [blank, *(one.genome if isinstance(one, Agent) else blank for one in opponents)]
    return _networks(agent, genomes, len(genomes), groups)
