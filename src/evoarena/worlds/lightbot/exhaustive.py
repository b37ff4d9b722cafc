"""Trying every program of one length, given that none shorter wins.

Only programs that could be the one shortest in a fixed order are tried. Each rule below says that a program has a
shorter or an earlier twin that wins too. Blocked moves and a double X are ruled out in main alone, where the robot's
place is known: inside a routine they may do something on another call.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import count_bits, lowest_bit
from evoarena.worlds.lightbot.machine import FAR, FINITE, Machine, Tape, as_command, play, unroll_plainly
from evoarena.worlds.lightbot.program import CALL_1, CALL_2, LEFT, LIGHT, RIGHT, SIZE, Code

Whole = NDArray[np.int64]

_STATE, _DARK, _OWED_1, _OWED_2, _NEXT = range(5)  # a row of the stack: before a slot of main
STACK_COLUMNS = 5


class Sweep(NamedTuple):
    code: Code  # with its three sizes set
    slots: tuple[int, int, int]
    alphabets: tuple[int, int, int]
    digits: Whole  # of f2 and then f1
    tapes: Tape  # a row for each routine
    stack: Whole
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
    """The calls that main must make. A routine that is called only once is better written out, if there is room."""
    code, other, size = sweep.code, 3 - routine, _size(sweep.code, routine)
    call = CALL_1 + routine - 1
    from_other = _count(code[other, : _size(code, other)], call)
    if size == 0 or from_other > 1:
        return 0
    if _count(code[routine, :size], call):
        return 1 - from_other
    host = other if from_other else 0
    return 1 - from_other + (_size(code, host) + size - 1 <= sweep.slots[host])


@inlined
def _has_earlier_twin(sweep: Sweep) -> bool:
    """If f1 does not call f2, they can swap names, so f1 may as well be the longer."""
    first, second = _size(sweep.code, 1), _size(sweep.code, 2)
    fits = first < second <= sweep.slots[1] and first <= sweep.slots[2]
    return fits and (sweep.alphabets[2] > CALL_1 or _count(sweep.code[1, :first], CALL_2) == 0)


@kernel
def _some_main_wins(machine: Machine, sweep: Sweep) -> bool:
    code, stack, tapes, size = sweep.code, sweep.stack, sweep.tapes, _size(sweep.code, 0)
    top = stack[0]
    top[_STATE], top[_DARK], top[_NEXT] = 0, machine.all_lamps, 0
    top[_OWED_1], top[_OWED_2] = _calls_owed(sweep, 1), _calls_owed(sweep, 2)
    if top[_OWED_1] + top[_OWED_2] > size or _has_earlier_twin(sweep):
        return False
    first, second = unroll_plainly(code, 1, tapes[1]), unroll_plainly(code, 2, tapes[2])
    most_actions, most_lights = FAR, FAR
    if first[1] == FINITE == second[1]:
        most_actions = max(1, first[0], second[0])
        most_lights = max(1, _count(tapes[1, : first[0]], LIGHT), _count(tapes[2, : second[0]], LIGHT))
    slot = 0 if count_bits(machine.all_lamps) <= size * most_lights else -1
    while slot >= 0 and not sweep.halt[0]:
        here, left = stack[slot], size - slot - 1
        command = here[_NEXT]
        if command > CALL_2:
            slot -= 1
            continue
        here[_NEXT] += 1
        owed_1, owed_2 = max(here[_OWED_1] - (command == CALL_1), 0), max(here[_OWED_2] - (command == CALL_2), 0)
        if owed_1 + owed_2 > left or _is_redundant(code[0], slot, command):
            continue
        repeats_from = FINITE
        if command < CALL_1:
            state, dark = (
                int(np.int64(machine.moves[command, here[_STATE]])),
                here[_DARK] ^ machine.toggles[command, here[_STATE]],
            )
        else:
            count, repeats_from = first if command == CALL_1 else second
            state, dark, _, _ = play(
                machine, tapes[command - CALL_1 + 1], count, repeats_from, here[_STATE], here[_DARK]
            )
        code[0, slot] = command
        if dark == 0:
            code[0, SIZE] = slot + 1
            return True
        is_idle = state == here[_STATE] and dark == here[_DARK]
        if is_idle or repeats_from != FINITE or count_bits(dark) > left * most_lights:
            continue
        if machine.distances[state, lowest_bit(dark)] >= min(left * most_actions, FAR):
            continue
        slot += 1
        then = stack[slot]
        then[_STATE], then[_DARK], then[_OWED_1], then[_OWED_2], then[_NEXT] = state, dark, owed_1, owed_2, 0
    return False


@entry_point
def sweep_routines(machine: Machine, sweep: Sweep, fixed: int) -> bool:
    """Try every f2 and f1 that begin with the first `fixed` digits. If one wins, it is left in the code."""
    code, digits, split = sweep.code, sweep.digits, _size(sweep.code, 2)
    total, place = split + _size(code, 1), 0
    while not sweep.halt[0]:
        if place == total:
            if _some_main_wins(machine, sweep):
                return True
            place -= 1
        else:
            routine, slot = (2, place) if place < split else (1, place - split)
            if digits[place] < sweep.alphabets[routine]:
                code[routine, slot] = command = as_command(digits[place], sweep.alphabets[routine])
                calls_nothing = command >= CALL_1 and _size(code, command - CALL_1 + 1) == 0
                if not calls_nothing and not _is_redundant(code[routine], slot, command):
                    place += 1
                    continue
            else:
                digits[place], place = 0, place - 1
        if place < fixed:
            break
        digits[place] += 1
    return False
