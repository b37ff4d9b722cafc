"""`Searcher`: an agent's search in the episodes of a batch."""

import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.evaluators.threads import give_way
from evoarena.games.batch import Batch, Indices, State
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.dice import Dice, uniform
from evoarena.kernels.lanes import Floats
from evoarena.players.search import layout
from evoarena.players.search.evaluating import forget_positions
from evoarena.players.search.machine import load_state
from evoarena.players.search.tables import NOBODY, as_search
from evoarena.players.search.thinking import advance, conclude, plausible_option, prepare
from evoarena.players.search.tree import STARTS
from evoarena.players.search.workspace import Workspace

_STRIDE = 100_000  # positions between chances to be interrupted
_LEAST_STRIDE = 50  # of a search with a time limit


class Moves(NamedTuple):
    """`chosen` receives each episode's option. A weakened agent draws it with its `dice`, at `temperature`."""

    chosen: Indices
    dice: Dice
    temperature: float

    def of(self, episodes: slice) -> "Moves":
        return Moves(self.chosen[episodes], self.dice[episodes], self.temperature)


@entry_point
def _decide(record: Any, states: State, steps: Indices, seats: Indices, moves: Moves, limit: int, stride: int) -> bool:
    """Choose an option in each episode whose entry of `seats` is not NOBODY, and then set that entry to NOBODY.

    After about `stride` positions this gives False, and must be called again. A stride of 0 ends the search that is
    under way.
    """
    search = as_search(record)
    for episode in range(len(seats)):
        if seats[episode] == NOBODY:
            continue
        if search.is_done:
            if not search.positions:
                forget_positions(search)
            load_state(search, states[episode])
            search.seats[0] = seats[episode]
            search.steps[0] = steps[episode]
            prepare(search, limit)
        elif stride == 0:
            conclude(search)
        before = search.positions
        if not advance(search, stride):
            return False
        moves.chosen[episode] = plausible_option(search, moves.temperature, uniform(moves.dice[episode:]))
        seats[episode] = NOBODY
        stride = max(stride - (search.positions - before), 1)
    return True


class Thoughts(NamedTuple):
    """What a search has found for one seat.

    `values` has what each option is worth to the seat's team, and NaN for one that is not allowed. If `is_for_wins`, a
    worth is from −1 for a loss to 1 for a win; otherwise it is in units of reward. `line` has the moves that the search
    expects, beginning with the seat's own.
    """

    option: int
    values: NDArray[np.float64]
    line: list[int]
    positions: int
    is_for_wins: bool


class Searcher:
    """An agent's search. `genome` replaces the agent's own. Raises InputError if the game cannot be searched."""

    def __init__(self, batch: Batch, agent: Agent, genome: Floats | None = None, seed: int = 0) -> None:
        spec = batch.spec
        value = agent.network.value
        assert value is not None
        if isinstance(rules := layout.obstacle(spec) or batch.search_rules(), str):
            raise InputError(f"{spec.name} cannot be searched, since {rules}; play with --think 0")
        if value.outputs != layout.value_width(spec) or (value.is_for_wins and not spec.is_contest) or agent.stand_ins:
            raise InputError(f"the agent's value function is not for the teams of {spec.name}; play with --think 0")
        self._rules = rules
        weights = value.weights((agent.genome if genome is None else genome).reshape(-1, agent.network.genes))
        self._agent = agent
        self._positions = agent.positions
        self._space = Workspace(rules, value, weights, agent.roles, agent.positions)
        self._search = self._space.record
        self._search["seed"] = seed % STARTS

    def decide(self, batch: Batch, seats: Indices, dice: Dice | None = None) -> Indices:
        """Give each episode's option for its seat in `seats`, or 0 where that seat is NOBODY.

        Without `dice`, even a weakened agent takes the best option that it finds.
        """
        states = self._rules.states_of(batch)
        chosen = np.zeros(batch.count, np.int64)
        seats = seats.copy()
        moves = Moves(chosen, np.zeros(batch.count, np.uint64), 0.0)
        if dice is not None:
            moves = Moves(chosen, dice, self._agent.strength_dial.search_temperature())
        self._search["is_done"] = True
        with self._space.calling_rules():
            if self._agent.think_ms:
                for episode in np.flatnonzero(seats != NOBODY):
                    own = slice(episode, episode + 1)
                    self._decide_in_time(states[own], batch.steps[own], seats[own], moves.of(own))
            else:
                while not _decide(self._search, states, batch.steps, seats, moves, self._positions, _STRIDE):
                    give_way()
        return chosen

    def _decide_in_time(self, states: State, steps: Indices, seats: Indices, moves: Moves) -> None:
        """Search until `think_ms` is up, in strides that each take about half of the time that is left."""
        seconds = self._agent.think_ms / 1000
        started = time.perf_counter()
        stride = _LEAST_STRIDE
        while not _decide(self._search, states, steps, seats, moves, self._positions, stride):
            give_way()
            spent = time.perf_counter() - started
            positions = int(self._search["positions"])
            stride = min(int(positions * (seconds - spent) / spent / 2), _STRIDE)
            stride = stride if stride > max(positions // 50, _LEAST_STRIDE) else 0

    def thoughts(self, batch: Batch, episode: int, seat: int) -> Thoughts:
        """Search for a seat that acts in that episode."""
        search = self._search
        tables = self._space.tables
        option = self.decide(batch, np.where(np.arange(batch.count) == episode, seat, NOBODY))[episode]
        is_measured = tables["is_option"] & (tables["measures"] > 0)
        values = np.where(is_measured, tables["worths"] / tables["measures"].clip(min=1), np.nan)
        line = tables["line"][: search["line_length"]].tolist()
        return Thoughts(int(option), values, line, int(search["positions"]), bool(search["is_for_wins"]))
