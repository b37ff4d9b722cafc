"""The kernel that plays any game of machine code: eight episodes at a time, so that one forward pass serves them all.

An episode has a lane until it ends, and then the next takes that lane. A role is the tested player (0) or one of its
opponents; which seat a role has differs from lane to lane.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forget, forward
from evoarena.evaluators.whereabouts import CALLS, FUNCTION, LANE
from evoarena.games.machine.buffers import ACT, FIRST_SCRIPT, LEGAL, RESET, SENSE, Buffers, Rules
from evoarena.games.machine.calls import call, column, row_address
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import below, keyed, signed, uniform
from evoarena.kernels.lanes import WIDTH, Floats, lane_numbers, load, maximum, spread, store, where

NETWORK, RANDOM = -2, -1
"""Who plays a role, unless it is the scripted player of that number."""


class Start:
    """How an episode begins, as in a `Round`."""

    seed: int
    seat: int
    noise: Annotated[float, np.float64]


class Lane:
    episode: int  # negative if it has none
    seat: int  # of the tested player
    steps: int
    noise: Annotated[float, np.float64]


class Networks(NamedTuple):
    """The opponents' networks, all of one shape, with an entry for each role."""

    plan: Plan
    genomes: Floats
    values: Floats


class Table(NamedTuple):
    """What the driver keeps while it plays."""

    lanes: NDArray[Any]
    marker: NDArray[np.int64]  # of whereabouts


@inlined
def _call(rules: Rules, buffers: Buffers, table: Table, function: int, lane: int, b: int, c: int, d: int) -> int:
    table.marker[FUNCTION], table.marker[LANE] = function + 1, lane
    return call(rules.functions[function], rules.is_native, row_address(buffers.states, lane), b, c, d)


@inlined
def _seat(table: Table, lane: int, role: int, players: int) -> int:
    seat: int = table.lanes[lane].seat + role
    return seat - players if seat >= players else seat


@inlined
def _begin(rules: Rules, buffers: Buffers, table: Table, lane: int, episode: int, start: Start) -> None:
    own: Lane = table.lanes[lane]
    own.episode, own.seat, own.steps, own.noise = episode, start.seat, 0, start.noise
    for word in range(len(rules.first_state)):
        buffers.states[lane, word] = rules.first_state[word]
    for sense in range(rules.senses):
        buffers.senses[lane, sense] = 0
    buffers.dice[lane, 0], buffers.players_dice[lane, 0] = start.seed, keyed(np.uint64(start.seed), start.seat)
    _call(rules, buffers, table, RESET, lane, row_address(buffers.dice, lane), 0, 0)


@inlined
def _ask_what_is_legal(rules: Rules, buffers: Buffers, table: Table, role: int, players: int, options: int) -> None:
    for lane in range(WIDTH):
        if table.lanes[lane].episode >= 0:
            for option in range(options):
                buffers.allowed[lane, option] = 1
            seat = _seat(table, lane, role, players)
            _call(rules, buffers, table, LEGAL, lane, seat, row_address(buffers.allowed, lane), 0)


@inlined
def _think(
    rules: Rules, buffers: Buffers, table: Table, role: int, players: int, plan: Plan, genome: Floats, values: Floats
) -> None:
    """Let a network take this role's actions in every lane."""
    for lane in range(WIDTH):
        if table.lanes[lane].episode >= 0:
            seat = _seat(table, lane, role, players)
            _call(rules, buffers, table, SENSE, lane, seat, row_address(buffers.senses, lane), 0)
    for sense in range(rules.senses):
        store(values, sense, column(buffers.senses, sense))
    output, flag, count = forward(plan, genome, values), 0, len(rules.options)
    for action in range(count):
        taken, best = load(values, output) if rules.options[action] == 0 else spread(0.0), spread(-np.inf)
        for option in range(rules.options[action]):
            score = maximum(load(values, output + option), -3e38)  # never NaN, which would lose to a forbidden option
            if rules.functions[LEGAL]:
                score = where(column(buffers.allowed, flag + option) > 0.0, score, -np.inf)
            taken, best = where(score > best, option, taken), maximum(score, best)
        for lane in range(WIDTH):
            buffers.actions[lane, _seat(table, lane, role, players) * count + action] = taken[lane]
        output, flag = output + max(rules.options[action], 1), flag + rules.options[action]


@inlined
def _allowed_option(buffers: Buffers, lane: int, flag: int, options: int, skipped: int) -> int:
    """The one after so many other allowed ones; 0 if there is none."""
    for option in range(options):
        skipped -= buffers.allowed[lane, flag + option] != 0
        if skipped < 0:
            return option
    return 0


@inlined
def _move_at_random(rules: Rules, buffers: Buffers, lane: int, seat: int) -> None:
    dice, flag, count = buffers.players_dice[lane], 0, len(rules.options)
    for action in range(count):
        options, allowed = rules.options[action], 0
        for option in range(options):
            allowed += buffers.allowed[lane, flag + option] != 0
        taken = _allowed_option(buffers, lane, flag, options, below(dice, allowed)) if options else signed(dice)
        buffers.actions[lane, seat * count + action] = taken
        flag += options


@inlined
def _follow_script(rules: Rules, buffers: Buffers, table: Table, script: int, lane: int, seat: int) -> None:
    """What it asks is kept within the rules, as `Episode.within_rules` does."""
    first, flag = seat * len(rules.options), 0
    for action in range(len(rules.options)):
        buffers.actions[lane, first + action] = 0
    own, dice = row_address(buffers.actions, lane) + 4 * first, row_address(buffers.players_dice, lane)
    _call(rules, buffers, table, FIRST_SCRIPT + script, lane, seat, own, dice)
    for action in range(len(rules.options)):
        options, asked = rules.options[action], buffers.actions[lane, first + action]
        if options == 0:
            taken = min(asked, 1.0) if asked >= -1.0 else -1.0
        elif 0 <= asked < options and buffers.allowed[lane, flag + int(asked)]:
            taken = int(asked)
        else:
            taken = _allowed_option(buffers, lane, flag, options, 0)
        buffers.actions[lane, first + action] = taken
        flag += options


@inlined
def _act(rules: Rules, buffers: Buffers, table: Table, returns: NDArray[np.float64], steps: NDArray[np.int64]) -> int:
    """Gives the number of episodes that this has ended."""
    players, ended = returns.shape[1], 0
    for lane in range(WIDTH):
        own: Lane = table.lanes[lane]
        if own.episode >= 0:
            actions, rewards = row_address(buffers.actions, lane), row_address(buffers.rewards, lane)
            is_over = _call(rules, buffers, table, ACT, lane, actions, rewards, row_address(buffers.dice, lane))
            own.steps += 1
            for role in range(players):
                seat = _seat(table, lane, role, players)
                returns[own.episode, role] += buffers.rewards[lane, seat]
                buffers.rewards[lane, seat] = 0
            if is_over or own.steps >= rules.max_steps:
                steps[own.episode], own.episode, ended = own.steps, -1, ended + 1
    return ended


@entry_point
def play_round(
    rules: Rules,
    buffers: Buffers,
    table: Table,
    roles: NDArray[np.int64],
    tested: Networks,
    opponents: Networks,
    starts: NDArray[Any],
    returns: NDArray[np.float64],
    steps: NDArray[np.int64],
) -> None:
    """Play every episode with each of the tested genomes. `returns` is (genomes, episodes, roles), and begins at 0."""
    players, options = len(roles), 0
    for action in range(len(rules.options)):
        options += rules.options[action]
    for member in range(len(returns)):
        begun = ended = 0
        while ended < len(starts):
            table.marker[CALLS] += 1
            for lane in range(WIDTH if begun - ended < WIDTH else 0):
                if table.lanes[lane].episode < 0 and begun < len(starts):
                    _begin(rules, buffers, table, lane, begun, starts[begun])
                    begun += 1
                    for role in range(players):
                        forget(opponents.values[role] if role else tested.values[0], lane_numbers() == lane)
            for role in range(players):
                if rules.functions[LEGAL]:
                    _ask_what_is_legal(rules, buffers, table, role, players, options)
                if roles[role] == NETWORK:
                    networks, number = (opponents, role) if role else (tested, member)
                    _think(
                        rules,
                        buffers,
                        table,
                        role,
                        players,
                        networks.plan,
                        networks.genomes[number],
                        networks.values[role],
                    )
                for lane in range(WIDTH if role or roles[0] != NETWORK else 0):
                    own: Lane = table.lanes[lane]
                    if own.episode < 0:
                        continue
                    if roles[role] >= 0:
                        _follow_script(rules, buffers, table, roles[role], lane, _seat(table, lane, role, players))
                    elif roles[role] == RANDOM or uniform(buffers.players_dice[lane]) < own.noise:
                        _move_at_random(rules, buffers, lane, _seat(table, lane, role, players))
            ended += _act(rules, buffers, table, returns[member], steps[member])
    table.marker[FUNCTION] = 0
