"""The simulator. Programs have no conditions, so one is first unrolled onto a tape of actions, which is then played.

A recursive call never returns, so with recursion the tape ends in a stretch that repeats for ever.
"""

import collections
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, below
from evoarena.kernels.lanes import count_bits, lowest_bit
from evoarena.worlds.lightbot.board import Board
from evoarena.worlds.lightbot.program import CALL_1, CALL_2, EMPTY, LETTERS, LIGHT, SIZE, Code
from evoarena.worlds.lightbot.settings import MAX_SLOTS

Tape = NDArray[np.uint8]

STRIDE = 8  # a state is a pose's number times this, so that state + action is an index
FAR = 10_000
FINITE = -1


class Machine(NamedTuple):
    """A board as tables. A set of lamps is a number with a bit for each."""

    moves: NDArray[np.uint32]  # by state + action
    toggles: NDArray[np.int64]
    distances: NDArray[np.int16]  # by pose and lamp: the fewest actions to get there, or FAR
    all_lamps: int


class Run(NamedTuple):
    """Where a tape ended, and the moment at which the fewest lamps were dark. It has won if `dark` is 0."""

    state: int
    dark: int
    actions: int
    best_dark: int


def new_tape() -> Tape:
    return np.zeros(MAX_SLOTS**3 + 64, np.uint8)


def machine_of(board: Board) -> Machine:
    numbers = {pose: number for number, pose in enumerate(board.poses)}
    moves, toggles = np.zeros((len(numbers), STRIDE), np.uint32), np.zeros((len(numbers), STRIDE), np.uint64)
    moves[:, :CALL_1] = [[numbers[board.after(pose, letter)] for letter in LETTERS[:CALL_1]] for pose in numbers]
    bits = {lamp: 1 << bit for bit, lamp in enumerate(board.lamps)}
    toggles[:, LIGHT] = np.array([bits.get(pose[:2], 0) for pose in numbers], np.uint64)
    sources: list[list[int]] = [[] for _ in numbers]
    for source, targets in enumerate(moves[:, :CALL_1].tolist()):
        for target in targets:
            sources[target].append(source)
    distances = [_distances([n for pose, n in numbers.items() if pose[:2] == lamp], sources) for lamp in board.lamps]
    all_lamps = -1 if len(bits) == 64 else sum(bits.values())
    return Machine(
        moves.ravel() * np.uint32(STRIDE),
        toggles.ravel().view(np.int64),
        np.array(distances, np.int16).T.copy(),
        all_lamps,
    )


def _distances(goals: list[int], sources: list[list[int]]) -> list[int]:
    distances, pending = [FAR] * len(sources), collections.deque(goals)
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
def unroll(code: Code, outer: int, tape: Tape) -> tuple[int, int]:
    """Write a routine's actions. Gives how many, and from where they repeat, or FINITE."""
    count = np.uint64(0)
    one = np.uint64(1)
    for command in code[outer, : code[outer, SIZE]]:
        if command < CALL_1:
            tape[count], count = command, count + one
        elif command != EMPTY:
            middle, middle_start = called_by(command), int(np.int64(count))
            if middle == outer:
                return middle_start, 0
            for second in code[middle, : code[middle, SIZE]]:
                if second < CALL_1:
                    tape[count], count = second, count + one
                elif second != EMPTY:
                    inner, inner_start = called_by(second), int(np.int64(count))
                    if inner in (outer, middle):
                        return inner_start, 0 if inner == outer else middle_start
                    for third in code[inner, : code[inner, SIZE]]:
                        if third < CALL_1:
                            tape[count], count = third, count + one
                        elif third != EMPTY:
                            return int(np.int64(count)), inner_start if called_by(third) == inner else middle_start
    return int(np.int64(count)), FINITE


@inlined
def _play_once(machine: Machine, actions: Tape, run: Run) -> Run:
    state, dark, done, best_dark = np.uint64(run.state), run.dark, run.actions, run.best_dark
    fewest = count_bits(best_dark)
    for action in actions:
        dark ^= machine.toggles[state + action]
        state, done = np.uint64(machine.moves[state + action]), done + 1
        best_dark = dark if count_bits(dark) < fewest else best_dark
        fewest = min(fewest, count_bits(dark))
        if dark == 0:
            break
    return Run(int(np.int64(state)), dark, done, best_dark)


@inlined
def play(machine: Machine, tape: Tape, count: int, repeats_from: int, state: int, dark: int) -> Run:
    """An endless tape is stopped once robot and lamps are as they were before, which Brent's method notices."""
    run = _play_once(machine, tape[:count], Run(state, dark, 0, dark))
    remembered, rounds, patience = run, 0, 1
    while repeats_from != FINITE and run.dark:
        run, rounds = _play_once(machine, tape[repeats_from:count], run), rounds + 1
        if run.state == remembered.state and run.dark == remembered.dark:
            break
        if rounds == patience:
            remembered, rounds, patience = run, 0, 2 * patience
    return run


@inlined
def run_code(machine: Machine, code: Code, tape: Tape) -> Run:
    count, repeats_from = unroll(code, 0, tape)
    return play(machine, tape, count, repeats_from, 0, machine.all_lamps)


@inlined
def nearest(distances: NDArray[np.int16], state: int, lamps: int) -> int:
    least = FAR
    while lamps:
        least, lamps = min(least, distances[state // STRIDE, lowest_bit(lamps)]), lamps & (lamps - 1)
    return least


@inlined
def copy_code(source: Code, target: Code) -> None:
    for routine in range(3):
        for column in range(SIZE + 1):
            target[routine, column] = source[routine, column]


@entry_point
def run_all(machine: Machine, codes: Code, tape: Tape, results: NDArray[np.int64]) -> None:
    """For each program: the lamps that it leaves dark, its actions, and whether it is endless."""
    for number in range(len(codes)):
        count, repeats_from = unroll(codes[number], 0, tape)
        run = play(machine, tape, count, repeats_from, 0, machine.all_lamps)
        results[number, 0], results[number, 1], results[number, 2] = (
            count_bits(run.dark),
            run.actions,
            repeats_from != FINITE,
        )
