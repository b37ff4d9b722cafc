"""The kernel that plays any game of machine code: eight episodes at a time, so that one forward pass serves them all.

When an episode ends, the last lane moves into its place, so that those in use are always the first; the next episode
then begins after them. block.py says what lanes and roles are.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forget, forward
from evoarena.evaluators.whereabouts import CALLS, FUNCTION
from evoarena.games.machine.block import ACT, FIRST_SCRIPT, LEGAL, RESET, SENSE, Block, Rules
from evoarena.games.machine.calls import call
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import below, keyed, signed, uniform
from evoarena.kernels.lanes import WIDTH, Floats, lane_numbers, load, maximum, spread, store, where
from evoarena.kernels.records import Double

NETWORK, RANDOM = -2, -1
"""Who plays a role, unless it is the scripted player of that number."""


class Start:
    """How an episode begins, as in a `Round`."""

    seed: int
    seat: int
    noise: Double


class Lane:
    episode: int
    begun_at: int  # by the clock
    noise: Double


class Networks(NamedTuple):
    """Of one shape. `values` has an entry for each role."""

    plan: Plan
    genomes: Floats
    values: Floats


class Table(NamedTuple):
    """What the driver keeps while it plays."""

    lanes: NDArray[Any]
    marker: NDArray[np.int64]  # of whereabouts; its count of calls is the clock, which counts steps


@inlined
def _enter(rules: Rules, block: Block, table: Table, entry: int, a: int, b: int) -> int:
    table.marker[FUNCTION] = entry + 1
    return call(rules.entries[entry], block.address, a, b)


@inlined
def _think(rules: Rules, block: Block, role: int, networks: Networks, number: int) -> None:
    """From the block's senses to this role's actions, in every lane."""
    values = networks.values[role]
    for sense in range(len(block.senses)):
        store(values, sense, load(block.senses, sense))
    output, flag = forward(networks.plan, networks.genomes[number], values), 0
    for action in range(len(rules.options)):
        taken, best = load(values, output) if rules.options[action] == 0 else spread(0.0), spread(-np.inf)
        for option in range(rules.options[action]):
            score = maximum(load(values, output + option), -3e38)  # never NaN, which would lose to a forbidden option
            score = where(load(block.allowed, flag + option) > 0.0, score, -np.inf)
            taken, best = where(score > best, option, taken), maximum(score, best)
        store(block.actions, role * len(rules.options) + action, taken)
        output, flag = output + max(rules.options[action], 1), flag + rules.options[action]


@inlined
def _allowed_option(block: Block, lane: int, flag: int, options: int, skipped: int) -> int:
    """The one after so many other allowed ones; 0 if there is none."""
    for option in range(options):
        skipped -= block.allowed[flag + option, lane] > 0
        if skipped < 0:
            return option
    return 0


@inlined
def _move_at_random(rules: Rules, block: Block, lane: int, role: int) -> None:
    dice, flag = block.players_dice[lane:], 0
    for action in range(len(rules.options)):
        options, allowed = rules.options[action], 0
        for option in range(options):
            allowed += block.allowed[flag + option, lane] > 0
        taken = _allowed_option(block, lane, flag, options, below(dice, allowed)) if options else signed(dice)
        block.actions[role * len(rules.options) + action, lane], flag = taken, flag + options


@inlined
def _keep_within_rules(rules: Rules, block: Block, lane: int, role: int) -> None:
    """As `Episode.within_rules` does."""
    flag = 0
    for action in range(len(rules.options)):
        options, asked = rules.options[action], block.actions[role * len(rules.options) + action, lane]
        if options == 0:
            taken = min(asked, 1.0) if asked >= -1.0 else -1.0
        elif 0 <= asked < options and block.allowed[flag + int(asked), lane] > 0:
            taken = int(asked)
        else:
            taken = _allowed_option(block, lane, flag, options, 0)
        block.actions[role * len(rules.options) + action, lane], flag = taken, flag + options


@kernel
def _move_by_lane(rules: Rules, block: Block, table: Table, lanes: int, role: int, who: int) -> None:
    """A scripted or a random player's moves, or an opponent's noise."""
    for lane in range(lanes):
        if who >= 0:
            _enter(rules, block, table, FIRST_SCRIPT + who, lane, role)
            _keep_within_rules(rules, block, lane, role)
        elif who == RANDOM or uniform(block.players_dice[lane:]) < table.lanes[lane].noise:
            _move_at_random(rules, block, lane, role)


@inlined
def _begin(rules: Rules, block: Block, table: Table, lane: int, episode: int, start: Start) -> None:
    own: Lane = table.lanes[lane]
    own.episode, own.begun_at, own.noise = episode, table.marker[CALLS], start.noise
    state = block.states[lane]
    for byte in range(len(state)):
        state[byte] = rules.first_state[byte]
    for role in range(len(block.returns)):
        block.returns[role, lane] = 0
    block.seats[lane], block.is_over[lane] = start.seat, False
    block.dice[lane], block.players_dice[lane] = start.seed, keyed(np.uint64(start.seed), start.seat)
    _enter(rules, block, table, RESET, lane, 0)


@inlined
def _move_column(array: NDArray[Any], lane: int, last: int) -> None:
    for row in range(len(array)):
        array[row, lane] = array[row, last]


@inlined
def _move_lane(block: Block, table: Table, lane: int, last: int) -> None:
    table.lanes[lane] = table.lanes[last]
    target, source = block.states[lane], block.states[last]
    for byte in range(len(target)):
        target[byte] = source[byte]
    _move_column(block.returns, lane, last)
    block.seats[lane], block.is_over[lane] = block.seats[last], block.is_over[last]
    block.dice[lane], block.players_dice[lane] = block.dice[last], block.players_dice[last]


@entry_point
def play_round(
    rules: Rules,
    block: Block,
    table: Table,
    roles: NDArray[np.int64],
    tested: Networks,
    opponents: Networks,
    starts: NDArray[Any],
    returns: NDArray[np.float64],
    steps: NDArray[np.int64],
) -> None:
    """Play every episode with each of the tested genomes. `returns` is (genomes, episodes, roles)."""
    for member in range(len(returns)):
        begun = lanes = 0
        while lanes or begun < len(starts):
            while lanes < WIDTH and begun < len(starts):
                _begin(rules, block, table, lanes, begun, starts[begun])
                for role in range(len(roles)):
                    forget(opponents.values[role] if role else tested.values[0], lane_numbers() == lanes)
                lanes, begun = lanes + 1, begun + 1

            oldest = table.marker[CALLS]
            for lane in range(lanes):
                oldest = min(oldest, table.lanes[lane].begun_at)
            for _ in range(oldest + rules.max_steps - table.marker[CALLS]):
                for role in range(len(roles)):
                    if rules.entries[LEGAL]:
                        _enter(rules, block, table, LEGAL, lanes, role)
                    if roles[role] == NETWORK:
                        _enter(rules, block, table, SENSE, lanes, role)
                        _think(rules, block, role, opponents if role else tested, role if role else member)
                    if role or roles[role] != NETWORK:
                        _move_by_lane(rules, block, table, lanes, role, roles[role])
                is_any_over = _enter(rules, block, table, ACT, lanes, 0)
                table.marker[CALLS] += 1
                if is_any_over:
                    break

            for lane in range(lanes - 1, -1, -1):
                own: Lane = table.lanes[lane]
                if block.is_over[lane] or table.marker[CALLS] - own.begun_at >= rules.max_steps:
                    steps[member, own.episode], lanes = table.marker[CALLS] - own.begun_at, lanes - 1
                    for role in range(len(roles)):
                        returns[member, own.episode, role] = block.returns[role, lane]
                        _move_column(opponents.values[role] if role else tested.values[0], lane, lanes)
                    _move_lane(block, table, lane, lanes)
    table.marker[FUNCTION] = 0
