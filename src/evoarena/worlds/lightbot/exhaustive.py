"""Trying every program of one length, given that no shorter program wins.

A program is skipped if it has a twin: a program that does the same, and is shorter or comes earlier in a fixed order.
Blocked moves and a double X are skipped only in main, where the robot's place is known. Inside f1 or f2 they may do
something on another call.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import count_bits, lowest_bit
from evoarena.worlds.lightbot.machine import FAR, FINITE, Machine, Tape, as_command, called_by, play, unroll_plainly
from evoarena.worlds.lightbot.program import CALL_1, CALL_2, F1, F2, LEFT, LIGHT, MAIN, RIGHT, SIZE, Code

Whole = NDArray[np.int64]


class Slot:
    """The search's state just before one slot of main."""

    state: int
    dark: int
    owed_1: int  # the calls of f1 that main has still to make
    owed_2: int
    next_command: int  # the next command to try in this slot


class Unrolled(NamedTuple):
    actions: int
    repeats_from: int


class Reach(NamedTuple):
    """The most that one command of main can do."""

    actions: int
    lights: int


class Sweep(NamedTuple):
    code: Code  # with its three sizes set
    slots: tuple[int, int, int]
    alphabets: tuple[int, int, int]
    digits: Whole  # the commands of f2 and then f1, as places in their alphabets
    tapes: Tape  # a row for each routine
    stack: NDArray[Any]  # of Slot
    halt: NDArray[np.bool_]


@inlined
def _size(code: Code, routine: int) -> int:
    return int(np.int64(code[routine, SIZE]))


@inlined
def _is_redundant(row: Tape, slot: int, command: int) -> bool:
    """LR and RL do nothing, RR is LL, LLL is R, XXX is X, and X may as well come before a turn as after it."""
    last, before = row[slot - 1] if slot else 0, row[slot - 2] if slot > 1 else 0
    if last == LEFT:
        return command in (RIGHT, LIGHT) or (command == LEFT and before == LEFT)
    return command in (LEFT, RIGHT, LIGHT) if last == RIGHT else command == LIGHT and last == LIGHT and before == LIGHT


@inlined
def _count(actions: Tape, wanted: int) -> int:
    count = 0
    for action in actions:
        count += action == wanted
    return count


@inlined
def _calls_owed(sweep: Sweep, routine: int) -> int:
    """How often main must call a routine. One that is called only once is shorter written out, if there is room."""
    code = sweep.code
    other = F1 + F2 - routine
    size = _size(sweep.code, routine)
    call = CALL_1 + routine - 1
    from_other = _count(code[other, : _size(code, other)], call)
    if size == 0 or from_other > 1:
        return 0
    if _count(code[routine, :size], call):
        return 1 - from_other
    host = other if from_other else MAIN
    return 1 - from_other + (_size(code, host) + size - 1 <= sweep.slots[host])


@inlined
def _has_earlier_twin(sweep: Sweep) -> bool:
    """Whether f1 is the shorter routine and could swap names with f2. Only the swapped program is then tried."""
    first, second = _size(sweep.code, F1), _size(sweep.code, F2)
    fits = first < second <= sweep.slots[F1] and first <= sweep.slots[F2]
    return fits and (sweep.alphabets[F2] > CALL_1 or _count(sweep.code[F1, :first], CALL_2) == 0)


@inlined
def _unrolled(sweep: Sweep, routine: int) -> Unrolled:
    actions, repeats_from = unroll_plainly(sweep.code, routine, sweep.tapes[routine])
    return Unrolled(actions, repeats_from)


@inlined
def _reach(tapes: Tape, f1: Unrolled, f2: Unrolled) -> Reach:
    if not f1.repeats_from == FINITE == f2.repeats_from:
        return Reach(FAR, FAR)
    lights = max(1, _count(tapes[F1, : f1.actions], LIGHT), _count(tapes[F2, : f2.actions], LIGHT))
    return Reach(max(1, f1.actions, f2.actions), lights)


@inlined
def _after(machine: Machine, tapes: Tape, here: Slot, command: int, called: Unrolled) -> tuple[int, int]:
    """The robot's state and the dark lamps after a command. `called` is used only if the command is a call."""
    if command < CALL_1:
        return int(np.int64(machine.moves[command, here.state])), here.dark ^ machine.toggles[command, here.state]
    run = play(machine, tapes[called_by(command)], called.actions, called.repeats_from, here.state, here.dark)
    return run.state, run.dark


@inlined
def _is_hopeless(machine: Machine, state: int, dark: int, commands: int, reach: Reach) -> bool:
    if count_bits(dark) > commands * reach.lights:
        return True
    distance: int = machine.distances[state, lowest_bit(dark)]
    return distance >= min(commands * reach.actions, FAR)


@kernel
def _some_main_wins(machine: Machine, sweep: Sweep) -> bool:
    """Whether any main wins with the f1 and f2 in `sweep.code`, by a depth-first search over main's slots."""
    code = sweep.code
    stack = sweep.stack
    size = _size(sweep.code, MAIN)
    top = sweep.stack[0]
    top.state, top.dark = 0, machine.all_lamps
    top.next_command = 0
    top.owed_1, top.owed_2 = _calls_owed(sweep, F1), _calls_owed(sweep, F2)
    if top.owed_1 + top.owed_2 > size or _has_earlier_twin(sweep):
        return False
    f1, f2 = _unrolled(sweep, F1), _unrolled(sweep, F2)
    reach = _reach(sweep.tapes, f1, f2)
    slot = 0 if count_bits(machine.all_lamps) <= size * reach.lights else -1
    while slot >= 0 and not sweep.halt[0]:
        here = stack[slot]
        left = size - slot - 1
        command = here.next_command
        if command > CALL_2:
            slot -= 1
            continue
        here.next_command = command + 1
        owed_1, owed_2 = max(here.owed_1 - (command == CALL_1), 0), max(here.owed_2 - (command == CALL_2), 0)
        if owed_1 + owed_2 > left or _is_redundant(code[MAIN], slot, command):
            continue
        code[MAIN, slot] = command
        called = f1 if command == CALL_1 else f2
        state, dark = _after(machine, sweep.tapes, here, command, called)
        if dark == 0:
            code[MAIN, SIZE] = slot + 1
            return True
        is_idle = state == here.state and dark == here.dark
        is_endless = command >= CALL_1 and called.repeats_from != FINITE
        if not (is_idle or is_endless or _is_hopeless(machine, state, dark, left, reach)):
            slot += 1
            then = stack[slot]
            then.state, then.dark = state, dark
            then.owed_1, then.owed_2 = owed_1, owed_2
            then.next_command = 0
    return False


@entry_point
def sweep_routines(machine: Machine, sweep: Sweep, fixed: int) -> bool:
    """Try every f2 and f1 that begin with the first `fixed` digits. A winning program is left in `sweep.code`."""
    code = sweep.code
    digits = sweep.digits
    split = _size(sweep.code, F2)
    total = split + _size(code, F1)
    place = 0
    while not sweep.halt[0]:
        if place == total:
            if _some_main_wins(machine, sweep):
                return True
            place -= 1
        else:
            routine, slot = (F2, place) if place < split else (F1, place - split)
            if digits[place] < sweep.alphabets[routine]:
                code[routine, slot] = command = as_command(digits[place], sweep.alphabets[routine])
                calls_nothing = command >= CALL_1 and _size(code, called_by(command)) == 0
                if not calls_nothing and not _is_redundant(code[routine], slot, command):
                    place += 1
                    continue
            else:
                digits[place] = 0
                place -= 1
        if place < fixed:
            break
        digits[place] += 1
    return False
