"""Self-play on a worker. A round always has SHARES shares, so any number of workers gives the same samples."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.value_function import ValueFunction, ValueWeights
from evoarena.evaluators.threads import give_way
from evoarena.games.game import Game
from evoarena.games.spec import Spec
from evoarena.kernels.dice import keys_of
from evoarena.learners.value.self_play import DECISIONS, TALLIES, Samples, Terms, Trajectory, play_episodes
from evoarena.players.search.workspace import Workspace

SHARES = 8
_MOST_DECISIONS = 20_000  # in one episode
_MOST_NUMBERS = 8_000_000  # decisions × options, in one episode


class Order(NamedTuple):
    shares: slice
    key: int
    value: ValueFunction
    weights: ValueWeights
    roles: tuple[str, ...]
    terms: Terms
    breadth: int


def longest_trajectory(spec: Spec) -> int:
    return min(spec.max_steps, _MOST_DECISIONS, _MOST_NUMBERS // spec.options)


def roll_out(sent: Callable[[], Game], order: Order) -> list[tuple[Samples, NDArray[np.float64]]]:
    """Play the order's shares, and give the samples and the tallies of each."""
    game = sent()
    spec = game.spec
    rules = game.search_rules()
    width = order.value.outputs
    assert not isinstance(rules, str)
    space = Workspace(rules, order.value, order.weights, order.roles, order.terms.think)
    space.record["breadth"] = order.breadth
    longest = longest_trajectory(spec)
    estimates, verdicts, gains = np.zeros((3, longest, width), np.float32)
    trajectory = Trajectory(estimates, verdicts, gains, np.zeros(longest, np.float32), np.zeros(width, np.float32))
    rows = order.terms.quota + longest
    found = []
    for share in range(SHARES)[order.shares]:
        give_way()
        samples = Samples(
            digits=np.empty((rows, len(spec.senses)), np.uint8),
            seats=np.empty(rows, np.uint8),
            targets=np.empty((rows, width), np.float32),
            worths=np.empty((rows, spec.options), np.float32),
        )
        dice = keys_of([order.key], [share])
        tallies = np.zeros(TALLIES)
        with space.calling_rules():
            play_episodes(space.record, rules.first_state, order.terms, dice, samples, trajectory, tallies)
        found.append((Samples._make(table[: int(tallies[DECISIONS])] for table in samples), tallies))
    return found
