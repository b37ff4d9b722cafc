"""The simulator. Programs have no conditions, so each is first unrolled onto a tape of actions, and then played.

A recursive call never returns, so with recursion the tape ends in a stretch that repeats for ever.
"""

import collections
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, below
from evoarena.kernels.lanes import count_bits, lowest_bit
from evoarena.kernels.memory import BLOCK, copy_block
from evoarena.kernels.records import dtype_of
from evoarena.worlds.lightbot.board import Board
from evoarena.worlds.lightbot.program import CALL_1, CALL_2, EMPTY, F1, F2, LETTERS, LIGHT, MAIN, SIZE, Code
from evoarena.worlds.lightbot.settings import MAX_SLOTS

Tape = NDArray[np.uint8]

FAR = 10_000
FINITE = -1

# A tape begins with room for the longest run. From _PIECES on it has a piece for each command: the command's actions.
_PIECES = MAX_SLOTS**3 + BLOCK
_PIECE = MAX_SLOTS**2 + 2 * BLOCK
_F1_PIECE, _F2_PIECE = _PIECES + CALL_1 * _PIECE, _PIECES + CALL_2 * _PIECE


class Machine(NamedTuple):
    """A board as tables. A set of lamps is a number with a bit for each."""

    moves: NDArray[np.uint16]  # the next state, by action and state; a state is the number of a pose
    double_moves: NDArray[np.uint16]  # by two actions and state
    toggles: NDArray[np.int64]
    distances: NDArray[np.int16]  # by state and lamp: the fewest actions to get there, or FAR
    all_lamps: int


class Run(NamedTuple):
    """The robot's state and the set of `dark` lamps where a tape ended. The run has won if `dark` is 0.

    `best_dark` is the set of dark lamps at the moment when they were fewest.
    """

    state: int
    dark: int
    actions: int
    best_dark: int


class Result:
    dark: int  # how many lamps the program leaves dark
    actions: int
    is_endless: int


def new_results(count: int) -> NDArray[Any]:
    return np.zeros(count, dtype_of(Result))


def new_tape() -> Tape:
    tape = np.zeros(_PIECES + (EMPTY + 1) * _PIECE, np.uint8)
    tape[_PIECES:_F1_PIECE:_PIECE] = range(CALL_1)
    return tape


def machine_of(board: Board) -> Machine:
    numbers = {pose: number for number, pose in enumerate(board.poses)}
    moves = np.zeros((len(numbers), CALL_1), np.uint16)
    toggles = np.zeros((len(numbers), CALL_1), np.uint64)
    moves[:] = [[numbers[board.after(pose, letter)] for letter in LETTERS[:CALL_1]] for pose in numbers]
    bits = {lamp: 1 << bit for bit, lamp in enumerate(board.lamps)}
    toggles[:, LIGHT] = np.array([bits.get(pose[:2], 0) for pose in numbers], np.uint64)
    sources: list[list[int]] = [[] for _ in numbers]
    for source, targets in enumerate(moves.tolist()):
        for target in targets:
            sources[target].append(source)
    distances = [_distances([n for pose, n in numbers.items() if pose[:2] == lamp], sources) for lamp in board.lamps]
    all_lamps = -1 if len(bits) == 64 else sum(bits.values())
    return Machine(
        moves.T.copy(),
        moves[moves].transpose(1, 2, 0).copy(),
        toggles.T.copy().view(np.int64),
        np.array(distances, np.int16).T.copy(),
        all_lamps,
    )


def _distances(goals: list[int], sources: list[list[int]]) -> list[int]:
    distances = [FAR] * len(sources)
    pending = collections.deque(goals)
    for goal in goals:
        distances[goal] = 0
    while pending:
        for source in sources[target := pending.popleft()]:
            if distances[source] > distances[target] + 1:
                distances[source] = distances[target] + 1
                pending.append(source)
    return distances


@inlined
def called_by(command: int) -> int:
    return command - CALL_1 + 1


@inlined
def random_command(alphabet: int, dice: Dice) -> int:
    return as_command(below(dice, alphabet), alphabet)


@inlined
def as_command(digit: int, alphabet: int) -> int:
    return CALL_2 if digit == CALL_1 == alphabet - 1 else digit


@inlined
def _paste(code: Code, routine: int, tape: Tape, start: int, in_f1: int, in_f2: int) -> tuple[int, int]:
    """Write a routine's actions from `start`, given that f1 has `in_f1` actions and f2 has `in_f2`.

    Gives the number of actions, and a bit for each command that the routine uses. Every command is a block copy, since
    the processor would mostly mispredict a branch on the kind of command.
    """
    end = start
    used = 0
    for byte in code[routine, : code[routine, SIZE]]:
        command = int(np.int64(byte))
        source = _PIECES + command * _PIECE
        count = (command < CALL_1) + (command == CALL_1) * in_f1 + (command == CALL_2) * in_f2
        copy_block(tape, end, source)
        for done in range(BLOCK, count, BLOCK):
            copy_block(tape, end + done, source + done)
        end += count
        used |= 1 << command
    return end - start, used


@inlined
def unroll(code: Code, outer: int, tape: Tape) -> tuple[int, int]:
    """Write the actions of the routine `outer`. Gives their number, and the place from which they repeat or FINITE."""
    in_f2, used_by_f2 = _paste(code, F2, tape, _F2_PIECE, 0, 0)
    in_f1, used_by_f1 = _paste(code, F1, tape, _F1_PIECE, 0, in_f2)
    if (used_by_f1 | used_by_f2) & 1 << CALL_1 or used_by_f2 & 1 << CALL_2:
        return unroll_plainly(code, outer, tape)
    return _paste(code, outer, tape, 0, in_f1, in_f2)[0], FINITE


@inlined
def unroll_plainly(code: Code, outer: int, tape: Tape) -> tuple[int, int]:
    """Do what `unroll` does, one command at a time. This slower way also finds where a recursion repeats."""
    count = np.uint64(0)
    one = np.uint64(1)
    for command in code[outer, : code[outer, SIZE]]:
        if command < CALL_1:
            tape[count] = command
            count += one
        elif command != EMPTY:
            middle = called_by(command)
            middle_start = int(np.int64(count))
            if middle == outer:
                return middle_start, 0
            for second in code[middle, : code[middle, SIZE]]:
                if second < CALL_1:
                    tape[count] = second
                    count += one
                elif second != EMPTY:
                    inner = called_by(second)
                    inner_start = int(np.int64(count))
                    if inner in (outer, middle):
                        return inner_start, 0 if inner == outer else middle_start
                    for third in code[inner, : code[inner, SIZE]]:
                        if third < CALL_1:
                            tape[count] = third
                            count += one
                        elif third != EMPTY:
                            return int(np.int64(count)), inner_start if called_by(third) == inner else middle_start
    return int(np.int64(count)), FINITE


@inlined
def _play_once(machine: Machine, actions: Tape, run: Run) -> Run:
    state, dark = np.uint64(run.state), run.dark
    done = run.actions
    best_dark = run.best_dark
    fewest = count_bits(best_dark)
    for second in range(1, len(actions) + 1, 2):
        # Each lookup of the next state must wait for the one before, so one lookup covers two actions.
        first = actions[second - 1]
        between = machine.moves[first][state]
        dark ^= machine.toggles[first][state]
        done += 1
        if count_bits(dark) < fewest:
            best_dark = dark
            fewest = count_bits(dark)
        if dark == 0 or second == len(actions):
            state = np.uint64(between)
            break
        state = np.uint64(machine.double_moves[first, actions[second]][state])
        dark ^= machine.toggles[actions[second]][between]
        done += 1
        if count_bits(dark) < fewest:
            best_dark = dark
            fewest = count_bits(dark)
            if dark == 0:
                break
    return Run(int(np.int64(state)), dark, done, best_dark)


@inlined
def play(machine: Machine, tape: Tape, count: int, repeats_from: int, state: int, dark: int) -> Run:
    """Play a tape. An endless one is stopped once robot and lamps repeat a state, as found by Brent's cycle method."""
    run = _play_once(machine, tape[:count], Run(state, dark, 0, dark))
    remembered = run
    rounds = 0
    patience = 1
    while repeats_from != FINITE and run.dark:
        run = _play_once(machine, tape[repeats_from:count], run)
        rounds += 1
        if run.state == remembered.state and run.dark == remembered.dark:
            break
        if rounds == patience:
            remembered = run
            rounds = 0
            patience = 2 * patience
    return run


@inlined
def run_code(machine: Machine, code: Code, tape: Tape) -> Run:
    count, repeats_from = unroll(code, MAIN, tape)
    return play(machine, tape, count, repeats_from, 0, machine.all_lamps)


@inlined
def nearest(distances: NDArray[np.int16], state: int, lamps: int) -> int:
    least = FAR
    while lamps:
        least, lamps = min(least, distances[state, lowest_bit(lamps)]), lamps & (lamps - 1)
    return least


@inlined
def copy_code(source: Code, target: Code) -> None:
    for routine in range(3):
        for column in range(SIZE + 1):
            target[routine, column] = source[routine, column]


@entry_point
def run_all(machine: Machine, codes: Code, tape: Tape, results: NDArray[Any]) -> None:
    """Fill in a Result for each program."""
    for number in range(len(codes)):
        count, repeats_from = unroll(codes[number], MAIN, tape)
        run = play(machine, tape, count, repeats_from, 0, machine.all_lamps)
        result = results[number]
        result.dark = count_bits(run.dark)
        result.actions = run.actions
        result.is_endless = repeats_from != FINITE
