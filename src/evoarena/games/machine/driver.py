"""The fused kernel that plays any game of machine code: eight episodes at a time, with one forward pass for them all.

block.py says what lanes and slots are. The lanes in use are always the first ones: when an episode ends, the last lane
in use moves into its place, and new episodes begin in the lanes after that.

A few members of the population play side by side. Each has a group of lanes, with a block of its own. Each stage of a
step is done for all groups before the next stage, so the processor can work on one group while another waits.

Times are by a clock that counts the driver's steps.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forget, forward_in_turns
from evoarena.evaluators.breadcrumbs import CALLS, FUNCTION
from evoarena.games.machine.block import Block
from evoarena.games.machine.calls import call
from evoarena.games.machine.entries import ACT, ACTING, FIRST_SCRIPT, LEGAL, RESET, SENSE, WINNER
from evoarena.games.moves import Controls, random_move, within_rules
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import keyed, uniform
from evoarena.kernels.lanes import WIDTH, Floats, lane_numbers, load, maximum, spread, store, where
from evoarena.kernels.records import Double, aligned_zeros, dtype_of

TESTED, OPPONENT, RANDOM = -3, -2, -1
"""Who plays a slot: a tested network, an opposing one, or random play. Any other number is a scripted player's."""


class SlotPlayer:
    who: int
    network: int  # a tested member's role, or an opponent's row of weights
    dice_number: int  # from `dice_numbers`; the seat of slot 0 is added to it


class Start:
    """How an episode begins, as in a `Round`."""

    column: int  # the episode's column in the results
    seed: int
    seat: int  # the seat that is slot 0
    noise: Double


class Lane:
    column: int
    begun_at: int  # by the clock
    noise: Double


class Group:
    member: int
    begun: int  # how many of the member's episodes have begun
    lanes: int  # how many are in use; 0 once no member is left for the group
    due_at: int  # by the clock: when the group next has an episode to retire
    is_asked: int  # whether the current slot acts in any of the group's lanes


class RoundProgress:
    members: int  # how many members have begun
    unplayed: int  # how many episodes have not ended
    group: int  # the group that an entry is working on


class Rules(NamedTuple):
    entries: NDArray[np.int64]  # their addresses; 0 for a function that the game lacks
    max_steps: int
    controls: Controls
    first_state: NDArray[np.uint8]  # what `reset` is given


class Networks(NamedTuple):
    """The tested networks or the opposing ones, all of one shape."""

    plan: Plan
    genomes: Floats
    per_member: int  # how many rows of `genomes` a member has; 0 for opponents
    values: Floats  # for each slot and group
    chosen: NDArray[np.int64]  # for each group, the row of `genomes` that plays the current slot; −1 for none
    memory: NDArray[np.int64]  # the rows of `values` that last from step to step
    kept: Floats  # for each group, those rows before the forward pass


class Workspace(NamedTuple):
    """What the driver keeps while it plays."""

    groups: NDArray[Any]
    lanes: NDArray[Any]  # for each group
    progress: NDArray[Any]
    marker: NDArray[np.int64]  # see breadcrumbs.py; marker[CALLS] is the clock


class Results(NamedTuple):
    """The tables of a `Played` that the driver fills."""

    returns: NDArray[np.float64]
    steps: NDArray[np.int64]
    winners: NDArray[np.int64]


def new_workspace(groups: int, marker: NDArray[np.int64], members: int, episodes: int) -> Workspace:
    workspace = Workspace(
        aligned_zeros((groups,), dtype_of(Group)),
        aligned_zeros((groups, WIDTH), dtype_of(Lane)),
        aligned_zeros((1,), dtype_of(RoundProgress)),
        marker,
    )
    workspace.groups["begun"] = episodes
    workspace.groups["due_at"] = marker[CALLS]
    workspace.progress["unplayed"] = members * episodes
    return workspace


@inlined
def _block(blocks: Block, group: int) -> Block:
    return Block(
        blocks.returns[group],
        blocks.seats[group],
        blocks.dice[group],
        blocks.players_dice[group],
        blocks.senses[group],
        blocks.allowed[group],
        blocks.acting[group],
        blocks.actions[group],
        blocks.is_over[group],
        blocks.waits[group],
        blocks.current[group],
        blocks.states[group],
        blocks.address[group],
    )


@inlined
def _enter(rules: Rules, blocks: Block, workspace: Workspace, group: int, entry: int, a: int, b: int) -> int:
    workspace.marker[FUNCTION] = entry + 1
    workspace.progress[0].group = group
    return call(rules.entries[entry], blocks.address[group], a, b)


@inlined
def _enter_asked(rules: Rules, blocks: Block, workspace: Workspace, entry: int, slot: int) -> None:
    for group in range(len(workspace.groups)):
        if workspace.groups[group].is_asked:
            _enter(rules, blocks, workspace, group, entry, workspace.groups[group].lanes, slot)


@inlined
def _choose(rules: Rules, block: Block, slot: int, values: Floats, output: int) -> None:
    """Decode a network's outputs into the slot's actions, in every lane."""
    flag = 0
    for action in range(len(rules.controls)):
        options = rules.controls[action].options
        taken = load(values, output) if options == 0 else spread(0.0)
        best = spread(-np.inf)
        for option in range(options):
            score = maximum(load(values, output + option), -3e38)  # never NaN, which would lose to a forbidden option
            score = where(load(block.allowed, flag + option) > 0.0, score, -np.inf)
            taken = where(score > best, option, taken)
            best = maximum(score, best)
        store(block.actions, slot * len(rules.controls) + action, taken)
        output += max(options, 1)
        flag += options


@inlined
def _run_networks(
    rules: Rules, blocks: Block, workspace: Workspace, slot: int, network: int, networks: Networks
) -> None:
    """Run the slot's networks on the blocks' senses, and set its actions.

    Memory is kept where the slot does not act.
    """
    values = networks.values[slot]
    held = len(networks.memory) if rules.entries[ACTING] else 0
    for group in range(len(values)):
        own: Group = workspace.groups[group]
        networks.chosen[group] = own.member * networks.per_member + network if own.is_asked else -1
        if own.is_asked:
            for sense in range(blocks.senses.shape[1]):
                store(values[group], sense, load(blocks.senses[group], sense))
            for row in range(held):
                store(networks.kept[group], row, load(values[group], networks.memory[row]))
    forward_in_turns(networks.plan, networks.genomes, networks.chosen, values)
    for group in range(len(values)):
        if workspace.groups[group].is_asked:
            _choose(rules, _block(blocks, group), slot, values[group], networks.plan.first_output)
            acts = load(blocks.acting[group], slot) > 0.0
            for row in range(held):
                memory = where(acts, load(values[group], networks.memory[row]), load(networks.kept[group], row))
                store(values[group], networks.memory[row], memory)


@kernel
def _move_by_lane(rules: Rules, blocks: Block, workspace: Workspace, slot: int, who: int) -> None:
    """Make the moves of a scripted or random player, or replace some of an opposing network's by random ones."""
    count = len(rules.controls)
    for group in range(len(workspace.groups)):
        block = _block(blocks, group)
        for lane in range(workspace.groups[group].lanes if workspace.groups[group].is_asked else 0):
            if not block.acting[slot, lane]:
                continue
            dice = block.players_dice[slot, lane:]
            actions = block.actions[slot * count : (slot + 1) * count, lane]
            if who >= 0:
                _enter(rules, blocks, workspace, group, FIRST_SCRIPT + who, lane, slot)
                within_rules(rules.controls, block.allowed[:, lane], actions, actions)
            elif who == RANDOM or uniform(dice) < workspace.lanes[group, lane].noise:
                random_move(rules.controls, block.allowed[:, lane], dice, actions)


@inlined
def _step(
    rules: Rules, blocks: Block, workspace: Workspace, slots: NDArray[Any], tested: Networks, opponents: Networks
) -> bool:
    """Take one step in every group. Gives whether any group now has an episode to retire."""
    for slot in range(len(slots)):
        who = slots[slot].who
        for group in range(len(workspace.groups) if rules.entries[ACTING] else 0):
            lanes = workspace.groups[group].lanes
            workspace.groups[group].is_asked = lanes and _enter(rules, blocks, workspace, group, ACTING, lanes, slot)
        if rules.entries[LEGAL]:
            _enter_asked(rules, blocks, workspace, LEGAL, slot)
        if who <= OPPONENT:
            _enter_asked(rules, blocks, workspace, SENSE, slot)
            if who == TESTED:
                _run_networks(rules, blocks, workspace, slot, slots[slot].network, tested)
            else:
                _run_networks(rules, blocks, workspace, slot, slots[slot].network, opponents)
        if who != TESTED:
            _move_by_lane(rules, blocks, workspace, slot, who)
    now = workspace.marker[CALLS] + 1
    is_any_due = False
    for group in range(len(workspace.groups)):
        own: Group = workspace.groups[group]
        if own.lanes and (_enter(rules, blocks, workspace, group, ACT, own.lanes, 0) or own.due_at == now):
            own.due_at = now
            is_any_due = True
    workspace.marker[CALLS] = now
    return is_any_due


@inlined
def _begin(
    rules: Rules, blocks: Block, workspace: Workspace, group: int, lane: int, slots: NDArray[Any], start: Start
) -> None:
    block = _block(blocks, group)
    own: Lane = workspace.lanes[group, lane]
    own.column = start.column
    own.begun_at = workspace.marker[CALLS]
    own.noise = start.noise
    state = block.states[lane]
    for byte in range(len(state)):
        state[byte] = rules.first_state[byte]
    for slot in range(len(slots)):
        block.returns[slot, lane] = 0
        block.players_dice[slot, lane] = keyed(np.uint64(start.seed), start.seat + slots[slot].dice_number)
    block.seats[lane] = start.seat
    block.is_over[lane] = block.waits[lane] = 0
    block.dice[lane] = start.seed
    _enter(rules, blocks, workspace, group, RESET, lane, 0)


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
    _move_column(block.players_dice, lane, last)
    block.seats[lane] = block.seats[last]
    block.is_over[lane] = block.is_over[last]
    block.waits[lane] = block.waits[last]
    block.dice[lane] = block.dice[last]


@inlined
def _retire(
    rules: Rules,
    blocks: Block,
    workspace: Workspace,
    group: int,
    slots: NDArray[Any],
    tested: Networks,
    opponents: Networks,
    results: Results,
) -> None:
    """Note the results of the group's episodes that are over, and free their lanes."""
    own: Group = workspace.groups[group]
    block = _block(blocks, group)
    lanes = workspace.lanes[group]
    for lane in range(own.lanes - 1, -1, -1):
        taken = workspace.marker[CALLS] - lanes[lane].begun_at
        if not block.is_over[lane] and taken < rules.max_steps:
            continue
        column = lanes[lane].column
        results.steps[own.member, column] = taken
        if rules.entries[WINNER]:
            results.winners[own.member, column] = _enter(rules, blocks, workspace, group, WINNER, lane, 0)
        own.lanes -= 1
        workspace.progress[0].unplayed -= 1
        seat = block.seats[lane]
        for slot in range(len(slots)):
            results.returns[own.member, column, seat] = block.returns[slot, lane]
            seat = seat + 1 if seat + 1 < len(slots) else 0
            networks = tested if slots[slot].who == TESTED else opponents
            for row in networks.memory:
                networks.values[slot, group, row, lane] = networks.values[slot, group, row, own.lanes]
        _move_lane(block, lanes, lane, own.lanes)


@inlined
def _align_turns(rules: Rules, blocks: Block, workspace: Workspace, group: int, first: int) -> None:
    """Delay the new episodes from lane `first` on, so that in a game of turns the same slot acts in all lanes."""
    block = _block(blocks, group)
    lanes = workspace.groups[group].lanes
    players = len(block.acting)
    for slot in range(players):
        _enter(rules, blocks, workspace, group, ACTING, lanes, slot)
    for lane in range(first, lanes):
        actors = actor = 0
        for slot in range(players):
            actors += block.acting[slot, lane] > 0
            actor = slot if block.acting[slot, lane] else actor
        if actors == 1:
            block.waits[lane] = (actor - workspace.marker[CALLS]) % players
            workspace.lanes[group, lane].begun_at += block.waits[lane]


@inlined
def _fill(
    rules: Rules,
    blocks: Block,
    workspace: Workspace,
    group: int,
    slots: NDArray[Any],
    tested: Networks,
    opponents: Networks,
    starts: NDArray[Any],
) -> None:
    """Begin the member's next episodes in the free lanes."""
    own: Group = workspace.groups[group]
    first = own.lanes
    while own.lanes < WIDTH and own.begun < len(starts):
        _begin(rules, blocks, workspace, group, own.lanes, slots, starts[own.begun])
        for slot in range(len(slots)):
            networks = tested if slots[slot].who == TESTED else opponents
            if len(networks.memory):
                forget(networks.values[slot, group], lane_numbers() == own.lanes)
        own.lanes += 1
        own.begun += 1
    own.is_asked = own.lanes
    if rules.entries[ACTING] and own.lanes > first:
        _align_turns(rules, blocks, workspace, group, first)
    own.due_at = workspace.marker[CALLS] + rules.max_steps
    for lane in range(own.lanes):
        own.due_at = min(own.due_at, workspace.lanes[group, lane].begun_at + rules.max_steps)


@entry_point
def play_round(
    rules: Rules,
    blocks: Block,
    workspace: Workspace,
    slots: NDArray[Any],
    tested: Networks,
    opponents: Networks,
    starts: NDArray[Any],
    results: Results,
    stride: int,
) -> bool:
    """Play every episode with each tested member. Gives False if it pauses after `stride` steps; call it again."""
    progress: RoundProgress = workspace.progress[0]
    pause_at = workspace.marker[CALLS] + stride
    while progress.unplayed and workspace.marker[CALLS] < pause_at:
        for group in range(len(workspace.groups)):
            own: Group = workspace.groups[group]
            if own.due_at == workspace.marker[CALLS]:
                _retire(rules, blocks, workspace, group, slots, tested, opponents, results)
                if own.lanes == 0 and own.begun == len(starts) and progress.members < len(results.steps):
                    own.member = progress.members
                    own.begun = 0
                    progress.members += 1
                _fill(rules, blocks, workspace, group, slots, tested, opponents, starts)
        is_due = not progress.unplayed
        while not is_due and workspace.marker[CALLS] < pause_at:
            is_due = _step(rules, blocks, workspace, slots, tested, opponents)
    workspace.marker[FUNCTION] = 0
    return not progress.unplayed
