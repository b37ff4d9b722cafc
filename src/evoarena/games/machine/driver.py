"""The kernel that plays any game of machine code: eight episodes at a time, so that one forward pass serves them all.

When an episode ends, the last lane moves into its place, so that those in use are always the first; the next episode
then begins after them. block.py says what lanes and roles are.

A few members play side by side, each in a group of lanes with a block of its own. Each stage of a step is done for all
groups before the next, which lets the processor work on one while another waits for its results.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forget, forward_in_turns
from evoarena.evaluators.whereabouts import CALLS, FUNCTION
from evoarena.games.machine.block import ACT, FIRST_SCRIPT, LEGAL, RESET, SENSE, Block, Rules
from evoarena.games.machine.calls import call
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import below, keyed, signed, uniform
from evoarena.kernels.lanes import WIDTH, Floats, lane_numbers, load, maximum, spread, store, where
from evoarena.kernels.records import Double, aligned_zeros, dtype_of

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


class Group:
    member: int
    begun: int  # episodes
    lanes: int  # in use; 0 once no member is left for it
    due_at: int  # by the clock: when an episode is over, or the oldest runs out of steps


class Networks(NamedTuple):
    """Of one shape."""

    plan: Plan
    genomes: Floats
    values: Floats  # for each role and group
    chosen: NDArray[np.int64]  # for each role and group, the genome that plays; −1 for none


class Table(NamedTuple):
    """What the driver keeps while it plays."""

    groups: NDArray[Any]
    lanes: NDArray[Any]  # for each group
    current: NDArray[np.int64]  # the group that an entry is in
    marker: NDArray[np.int64]  # of whereabouts; its count of calls is the clock, which counts steps


def new_table(groups: int, marker: NDArray[np.int64]) -> Table:
    lanes = aligned_zeros((groups, WIDTH), dtype_of(Lane))
    return Table(aligned_zeros((groups,), dtype_of(Group)), lanes, np.zeros(1, np.int64), marker)


@inlined
def _block(blocks: Block, group: int) -> Block:
    return Block(
        blocks.returns[group],
        blocks.seats[group],
        blocks.dice[group],
        blocks.players_dice[group],
        blocks.senses[group],
        blocks.allowed[group],
        blocks.actions[group],
        blocks.is_over[group],
        blocks.current[group],
        blocks.states[group],
        blocks.address[group],
    )


@inlined
def _enter(rules: Rules, blocks: Block, table: Table, group: int, entry: int, a: int, b: int) -> int:
    table.marker[FUNCTION], table.current[0] = entry + 1, group
    return call(rules.entries[entry], blocks.address[group], a, b)


@inlined
def _enter_all(rules: Rules, blocks: Block, table: Table, entry: int, role: int) -> None:
    for group in range(len(table.groups)):
        if table.groups[group].lanes:
            _enter(rules, blocks, table, group, entry, table.groups[group].lanes, role)


@inlined
def _choose(rules: Rules, block: Block, role: int, values: Floats, output: int) -> None:
    """From a network's outputs to this role's actions, in every lane."""
    flag = 0
    for action in range(len(rules.options)):
        taken, best = load(values, output) if rules.options[action] == 0 else spread(0.0), spread(-np.inf)
        for option in range(rules.options[action]):
            score = maximum(load(values, output + option), -3e38)  # never NaN, which would lose to a forbidden option
            score = where(load(block.allowed, flag + option) > 0.0, score, -np.inf)
            taken, best = where(score > best, option, taken), maximum(score, best)
        store(block.actions, role * len(rules.options) + action, taken)
        output, flag = output + max(rules.options[action], 1), flag + rules.options[action]


@inlined
def _think(rules: Rules, blocks: Block, role: int, networks: Networks) -> None:
    """From the blocks' senses to this role's actions."""
    values = networks.values[role]
    for group in range(len(values)):
        for sense in range(blocks.senses.shape[1]):
            store(values[group], sense, load(blocks.senses[group], sense))
    forward_in_turns(networks.plan, networks.genomes, networks.chosen[role], values)
    for group in range(len(values)):
        _choose(rules, _block(blocks, group), role, values[group], networks.plan.first_output)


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
def _move_by_lane(rules: Rules, blocks: Block, table: Table, role: int, who: int) -> None:
    """A scripted or a random player's moves, or an opponent's noise."""
    for group in range(len(table.groups)):
        block = _block(blocks, group)
        for lane in range(table.groups[group].lanes):
            if who >= 0:
                _enter(rules, blocks, table, group, FIRST_SCRIPT + who, lane, role)
                _keep_within_rules(rules, block, lane, role)
            elif who == RANDOM or uniform(block.players_dice[lane:]) < table.lanes[group, lane].noise:
                _move_at_random(rules, block, lane, role)


@inlined
def _begin(rules: Rules, blocks: Block, table: Table, group: int, lane: int, episode: int, start: Start) -> None:
    block = _block(blocks, group)
    own: Lane = table.lanes[group, lane]
    own.episode, own.begun_at, own.noise = episode, table.marker[CALLS], start.noise
    state = block.states[lane]
    for byte in range(len(state)):
        state[byte] = rules.first_state[byte]
    for role in range(len(block.returns)):
        block.returns[role, lane] = 0
    block.seats[lane], block.is_over[lane] = start.seat, False
    block.dice[lane], block.players_dice[lane] = start.seed, keyed(np.uint64(start.seed), start.seat)
    _enter(rules, blocks, table, group, RESET, lane, 0)


@inlined
def _move_column(array: NDArray[Any], lane: int, last: int) -> None:
    for row in range(len(array)):
        array[row, lane] = array[row, last]


@inlined
def _move_lane(block: Block, lanes: NDArray[Any], lane: int, last: int) -> None:
    lanes[lane] = lanes[last]
    target, source = block.states[lane], block.states[last]
    for byte in range(len(target)):
        target[byte] = source[byte]
    _move_column(block.returns, lane, last)
    block.seats[lane], block.is_over[lane] = block.seats[last], block.is_over[last]
    block.dice[lane], block.players_dice[lane] = block.dice[last], block.players_dice[last]


@inlined
def _fill(
    rules: Rules, blocks: Block, table: Table, group: int, tested: Networks, opponents: Networks, starts: NDArray[Any]
) -> None:
    """Begin the member's next episodes in the free lanes."""
    own: Group = table.groups[group]
    while own.lanes < WIDTH and own.begun < len(starts):
        _begin(rules, blocks, table, group, own.lanes, own.begun, starts[own.begun])
        for role in range(len(opponents.values)):
            forget((opponents if role else tested).values[role, group], lane_numbers() == own.lanes)
        own.lanes, own.begun = own.lanes + 1, own.begun + 1
    own.due_at = table.marker[CALLS] + rules.max_steps
    for lane in range(own.lanes):
        own.due_at = min(own.due_at, table.lanes[group, lane].begun_at + rules.max_steps)
    tested.chosen[0, group] = own.member if own.lanes else -1
    for role in range(len(opponents.values)):
        opponents.chosen[role, group] = role if own.lanes else -1


@inlined
def _step(
    rules: Rules, blocks: Block, table: Table, roles: NDArray[np.int64], tested: Networks, opponents: Networks
) -> bool:
    """Gives whether any group is now due."""
    for role in range(len(roles)):
        if rules.entries[LEGAL]:
            _enter_all(rules, blocks, table, LEGAL, role)
        if roles[role] == NETWORK:
            _enter_all(rules, blocks, table, SENSE, role)
            if role:
                _think(rules, blocks, role, opponents)
            else:
                _think(rules, blocks, 0, tested)
        if role or roles[role] != NETWORK:
            _move_by_lane(rules, blocks, table, role, roles[role])
    now, is_any_due = table.marker[CALLS] + 1, False
    for group in range(len(table.groups)):
        own: Group = table.groups[group]
        if own.lanes and (_enter(rules, blocks, table, group, ACT, own.lanes, 0) or own.due_at == now):
            own.due_at, is_any_due = now, True
    table.marker[CALLS] = now
    return is_any_due


@entry_point
def play_round(
    rules: Rules,
    blocks: Block,
    table: Table,
    roles: NDArray[np.int64],
    tested: Networks,
    opponents: Networks,
    starts: NDArray[Any],
    returns: NDArray[np.float64],
    steps: NDArray[np.int64],
) -> None:
    """Play every episode with each of the tested genomes. `returns` is (genomes, episodes, roles)."""
    members, unplayed = 0, len(returns) * len(starts)
    for group in range(len(table.groups)):
        table.groups[group].begun, table.groups[group].due_at = len(starts), table.marker[CALLS]
    while True:
        for group in range(len(table.groups)):
            own: Group = table.groups[group]
            if own.due_at != table.marker[CALLS]:
                continue
            block, lanes = _block(blocks, group), table.lanes[group]
            for lane in range(own.lanes - 1, -1, -1):
                episode, taken = lanes[lane].episode, table.marker[CALLS] - lanes[lane].begun_at
                if block.is_over[lane] or taken >= rules.max_steps:
                    steps[own.member, episode], own.lanes, unplayed = taken, own.lanes - 1, unplayed - 1
                    for role in range(len(roles)):
                        returns[own.member, episode, role] = block.returns[role, lane]
                        _move_column((opponents if role else tested).values[role, group], lane, own.lanes)
                    _move_lane(block, lanes, lane, own.lanes)
            if own.lanes == 0 and own.begun == len(starts) and members < len(returns):
                own.member, own.begun, members = members, 0, members + 1
            _fill(rules, blocks, table, group, tested, opponents, starts)
        if not unplayed:
            break
        while not _step(rules, blocks, table, roles, tested, opponents):
            pass
    table.marker[FUNCTION] = 0
