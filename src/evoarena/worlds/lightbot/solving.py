"""Proving a program shortest: annealing lowers the upper bound, and exhaustive search raises the lower."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.evaluators.threads import Threads
from evoarena.files import StrPath
from evoarena.kernels.records import aligned_zeros, dtype_of
from evoarena.runs.stopping import Budget, stopping_on_signals
from evoarena.worlds.lightbot.answers import Solution, outcome_of
from evoarena.worlds.lightbot.board_files import BoardSource, load_board
from evoarena.worlds.lightbot.evolution import Archipelago
from evoarena.worlds.lightbot.exhaustive import Slot, Sweep, sweep_routines
from evoarena.worlds.lightbot.machine import Machine, new_tape
from evoarena.worlds.lightbot.program import SIZE, Code, alphabets, blank_code, parse_program
from evoarena.worlds.lightbot.settings import LightbotSettings, settings_of

_FIXED_DIGITS = 2  # each job has its own first commands of f2 and f1, this many in all
_Job = tuple[tuple[int, int, int], tuple[int, ...]]


def _jobs(length: int, rules: LightbotSettings) -> Iterator[_Job]:
    """Split the programs of one length into jobs. A routine of one command is never worth calling, so none has one."""
    _, for_f1, for_f2 = alphabets(rules.recursion)
    for first, second in itertools.product(range(rules.f1_slots + 1), range(rules.f2_slots + 1)):
        if 1 <= (main := length - first - second) <= rules.main_slots and 1 not in (first, second):
            choices = ([range(for_f2)] * second + [range(for_f1)] * first)[:_FIXED_DIGITS]
            yield from (((main, first, second), digits) for digits in itertools.product(*choices))


def winner_of_length(
    machine: Machine, length: int, rules: LightbotSettings, threads: Threads, halt: NDArray[np.bool_]
) -> Code | None:
    """A winning program of this length, or None. No shorter program may win.

    The search gives up when `halt` is set, and sets `halt` itself when it finds a winner.
    """

    def work(job: _Job) -> Code | None:
        sizes, fixed = job
        code = aligned_zeros(blank_code().shape, np.uint8)
        digits = aligned_zeros((2 * SIZE + 1,), np.int64)
        code[:, SIZE] = sizes
        digits[: len(fixed)] = fixed
        tapes = np.array([new_tape()] * 3)
        stack = aligned_zeros((SIZE + 1,), dtype_of(Slot))
        if not sweep_routines(
            machine, Sweep(code, rules.slots, alphabets(rules.recursion), digits, tapes, stack, halt), len(fixed)
        ):
            return None
        halt[0] = True
        return code

    return next((code for code in threads.map(work, list(_jobs(length, rules))) if code is not None), None)


def solve(
    board: BoardSource,
    *,
    duration: str | float | None = None,
    program: str | None = None,
    settings: Mapping[str, Any] | None = None,
    config: StrPath | None = None,
    seed: int = 0,
    workers: int | None = None,
    on_progress: Callable[[Solution], None] | None = None,
    stop: threading.Event | None = None,
) -> Solution:
    """Find a shortest program, and prove that none is shorter.

    After `duration`, by default 60 s, it gives the best program so far and a lower bound. Your own winning `program` is
    kept unless a shorter one is found. Raises InputError for bad input.
    """
    budget = Budget.of_run(None, duration, stop)
    rules = settings_of(config, settings)
    search = Archipelago(load_board(board), rules, "anneal", seed)
    halt = aligned_zeros((1,), bool)
    bound = 1
    if program is not None:
        search.adopt(parse_program(program, rules))

    def report() -> Solution:
        best = outcome_of(search.machine, search.best)
        proven = best.length <= bound if best.solved else bound > sum(rules.slots)
        return Solution(
            **vars(best), proven=proven, lower_bound=bound, seconds=budget.elapsed, interrupted=budget.stop.is_set()
        )

    with Threads(workers) as threads, ThreadPoolExecutor(1) as runner, stopping_on_signals(budget.stop):
        winner_of_length(search.machine, 1, rules, threads, np.ones(1, bool))  # compiles
        report()
        budget.start(0)
        search.advance(threads)
        while budget.allows(0) and not report().proven:
            started = time.perf_counter()
            sweeping = runner.submit(winner_of_length, search.machine, bound, rules, threads, halt)
            try:
                while wait([sweeping], 0.05).not_done and budget.allows(0):
                    pass
            finally:
                halt[0] |= (was_cut_short := not sweeping.done())
            if (winner := sweeping.result()) is not None:
                search.adopt(winner)
            elif not was_cut_short:
                bound += 1
            # Anneal for 1.5 times as long as this length took. That is little, as the next takes about 5 times as long.
            until = time.perf_counter() + 1.5 * (time.perf_counter() - started)
            while time.perf_counter() < until and budget.allows(0) and not report().proven:
                search.advance(threads)
            if on_progress:
                on_progress(report())
    return report()
