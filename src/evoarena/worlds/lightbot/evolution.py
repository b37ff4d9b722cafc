"""The search on islands, by either method. Islands swap their best programs, and so can searches, through files."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from evoarena import seeds
from evoarena.errors import InputError, suggestion
from evoarena.evaluators.threads import Threads
from evoarena.files import StrPath, read_text, write_atomically
from evoarena.runs.stopping import Budget, stopping_on_signals
from evoarena.worlds.lightbot.annealing import AnnealingIsland
from evoarena.worlds.lightbot.answers import Evolved, outcome_of
from evoarena.worlds.lightbot.board import Board
from evoarena.worlds.lightbot.board_files import BoardSource, load_board
from evoarena.worlds.lightbot.classic import ClassicIsland
from evoarena.worlds.lightbot.machine import Machine, machine_of
from evoarena.worlds.lightbot.program import TEXT_LIMIT, Code, format_program, parse_program
from evoarena.worlds.lightbot.settings import LightbotSettings, settings_of

DEFAULT_DURATION = "10s"
_EXCHANGE_SECONDS = 1.0
_MOST_EXCHANGE_FILES = 64


class Island(Protocol):
    @property
    def best(self) -> Code: ...

    @property
    def rank(self) -> int:
        """The rank of the island's best program. Lower is better."""

    def advance(self, generations: int) -> int:
        """Search for so many generations. Gives the number of programs tried."""

    def adopt(self, code: Code, wins: bool) -> None: ...


METHODS: dict[str, Callable[[Board, Machine, LightbotSettings, np.random.Generator], Island]] = {
    "anneal": AnnealingIsland,
    "classic": ClassicIsland,
}


class Archipelago:
    """The islands keep in step, so a seed gives the same search with any number of workers."""

    def __init__(self, board: Board, settings: LightbotSettings, method: str, seed: int) -> None:
        if method not in METHODS:
            raise InputError(f"unknown method '{method}'{suggestion(method, METHODS)}")
        self.machine = machine_of(board)
        self._settings = settings
        self._migrate_every = settings.migrate_every if method == "classic" else 1
        rngs = (seeds.stream(seed, "island", number) for number in range(settings.islands))
        self._islands = [METHODS[method](board, self.machine, settings, rng) for rng in rngs]
        self._islands[0].advance(0)  # compiles
        self.generations = self.evaluations = self.improved_at = 0

    @property
    def best(self) -> Code:
        return min(self._islands, key=lambda island: island.rank).best

    def advance(self, threads: Threads) -> None:
        islands = self._islands
        before = min(island.rank for island in self._islands)
        self.evaluations += sum(threads.map(lambda island: island.advance(1), islands))
        self.generations += 1
        if min(island.rank for island in islands) < before:
            self.improved_at = self.generations
        if self.generations % self._migrate_every == 0 and len(islands) > 1:
            for island, code in zip(islands, [islands[number - 1].best for number in range(len(islands))], strict=True):
                island.adopt(code, outcome_of(self.machine, code).solved)

    def adopt(self, code: Code) -> None:
        self._islands[0].adopt(code, outcome_of(self.machine, code).solved)

    def exchange(self, own_file: Path) -> None:
        """Adopt the programs in `own_file`'s folder, and write the best to `own_file`. Invalid programs are skipped."""
        for path in sorted(own_file.parent.glob("*.txt"))[-_MOST_EXCHANGE_FILES:]:
            with contextlib.suppress(InputError):
                if path != own_file:
                    self.adopt(parse_program(read_text(path, limit=TEXT_LIMIT), self._settings))
        if self.generations:
            write_atomically(own_file, format_program(self.best) + "\n")


def evolve(
    board: BoardSource,
    *,
    method: str = "anneal",
    duration: str | float | None = None,
    generations: int | None = None,
    patience: int | None = None,
    settings: Mapping[str, Any] | None = None,
    config: StrPath | None = None,
    exchange: StrPath | None = None,
    seed: int = 0,
    workers: int | None = None,
    on_improvement: Callable[[Evolved], None] | None = None,
    stop: threading.Event | None = None,
) -> Evolved:
    """Search for a short program by the `method` "anneal" or "classic".

    It stops after `duration`, `generations`, or `patience` generations without improvement, or when `stop` is set;
    given no limit, after 10 s. Searches that share the folder `exchange` swap their best programs.
    """
    if patience is not None and patience < 1:
        raise InputError(f"patience must be at least 1 generation, not {patience}")
    duration = DEFAULT_DURATION if (duration, generations, patience) == (None, None, None) else duration
    budget = Budget(epochs=generations, duration=duration, stop=stop, unit="generations")
    search = Archipelago(load_board(board), settings_of(config, settings), method, seed)
    own_file = (
        None if exchange is None else Path(exchange, f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.txt")
    )

    def report() -> Evolved:
        best = vars(outcome_of(search.machine, search.best))
        best = best | {"generations": search.generations, "evaluations": search.evaluations}
        return Evolved(**best, seconds=budget.elapsed, interrupted=budget.stop.is_set())

    report()  # compiles
    budget.start(0)
    exchange_due = 0.0
    with Threads(workers) as threads, stopping_on_signals(budget.stop):
        while not search.generations or (
            budget.allows(search.generations) and search.generations - search.improved_at != patience
        ):
            if own_file and budget.elapsed >= exchange_due:
                search.exchange(own_file)
                exchange_due = budget.elapsed + _EXCHANGE_SECONDS
            search.advance(threads)
            if on_improvement and search.improved_at == search.generations:
                on_improvement(report())
    if own_file:
        search.exchange(own_file)
    return report()
