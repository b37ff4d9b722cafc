"""Lightbot's benchmark: the same programs in the compiled simulator and in a plain Python interpreter."""

from collections.abc import Sequence

from evoarena import seeds
from evoarena.bench.timing import Benchmark, best_rates, one_core
from evoarena.errors import Notify
from evoarena.worlds.lightbot.board import FACINGS, Board
from evoarena.worlds.lightbot.board_files import load_board
from evoarena.worlds.lightbot.machine import machine_of, new_results, new_tape, run_all
from evoarena.worlds.lightbot.program import CALL_1, CALL_2, SIZE, blank_code, routines_of

_PROGRAMS = 50_000
_PLAIN_PROGRAMS = 1000


def interpret(board: Board, routines: Sequence[str]) -> int:
    """The baseline: run a program without recursion in plain Python. Return the number of lamps left dark."""
    row, column = board.start
    facing = FACINGS.index(board.facing)
    lamps = set(board.lamps)
    lit = set[tuple[int, int]]()

    def call(routine: str) -> bool:
        nonlocal row, column, facing
        for command in routine:
            if command in "FJ":
                down, right = ((-1, 0), (0, 1), (1, 0), (0, -1))[facing]
                here, there = board.heights[row][column] or 0, board.height((row + down, column + right))
                if there is not None and (there == here if command == "F" else there == here + 1 or there < here):
                    row, column = row + down, column + right
            elif command in "LR":
                facing = (facing + (1 if command == "R" else -1)) % 4
            elif command == "X":
                if (row, column) in lamps:
                    lit.symmetric_difference_update([(row, column)])
                    if lit == lamps:
                        return True
            elif call(routines[int(command)]):
                return True
        return False

    call(routines[0])
    return len(lamps - lit)


def bench_lightbot(seed: int, notify: Notify) -> list[Benchmark]:
    """Time random programs that have every slot filled."""
    notify("Timing the Lightbot simulator on one core.")
    board = load_board("citadel")
    rng = seeds.stream(seed, "bench")
    codes = blank_code(_PROGRAMS)
    for routine, (slots, commands) in enumerate(
        [(12, range(CALL_2 + 1)), (8, [*range(CALL_1), CALL_2]), (8, range(CALL_1))]
    ):
        codes[:, routine, :slots] = rng.choice(commands, (_PROGRAMS, slots))
        codes[:, routine, SIZE] = slots
    machine = machine_of(board)
    tape = new_tape()
    results = new_results(_PROGRAMS)
    texts = list(map(routines_of, codes[:_PLAIN_PROGRAMS]))

    def ours() -> int:
        run_all(machine, codes, tape, results)
        return _PROGRAMS

    with one_core():
        rates = best_rates({"ours": ours, "plain": lambda: len([interpret(board, text) for text in texts])}, rounds=15)
    if [interpret(board, text) for text in texts] != results["dark"][:_PLAIN_PROGRAMS].tolist():
        raise AssertionError("the plain interpreter computes something else")
    return [Benchmark("lightbot, programs", rates["ours"], "plain Python", rates["plain"])]
