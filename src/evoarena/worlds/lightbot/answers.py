"""What running, evolving and solving report."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evoarena.display import displayed
from evoarena.files import StrPath
from evoarena.worlds.lightbot.board_files import BoardSource, load_board
from evoarena.worlds.lightbot.machine import Machine, machine_of, new_results, new_tape, run_all
from evoarena.worlds.lightbot.program import Code, format_program, length_of, parse_program
from evoarena.worlds.lightbot.settings import settings_of


@displayed
@dataclass(frozen=True)
class Outcome:
    """What a program does.

    `dark` is the number of lamps left unlit after its `actions`. `loops` says that it was stopped as endless.
    """

    solved: bool
    length: int
    program: str
    dark: int
    actions: int
    loops: bool


@displayed
@dataclass(frozen=True)
class Evolved(Outcome):
    """The best program so far, and what the search has spent."""

    generations: int
    evaluations: int
    seconds: float
    interrupted: bool


@displayed
@dataclass(frozen=True)
class Solution(Outcome):
    """The best program found. No program shorter than `lower_bound` wins.

    `proven` says that this program is a shortest one, or if it is not `solved`, that no winning program fits the slots.
    """

    proven: bool
    lower_bound: int
    seconds: float
    interrupted: bool


def outcome_of(machine: Machine, code: Code) -> Outcome:
    run_all(machine, code[None], new_tape(), results := new_results(1))
    dark, actions, is_endless = results[0].tolist()
    return Outcome(dark == 0, length_of(code), format_program(code), dark, actions, bool(is_endless and dark))


def run(
    board: BoardSource, program: str, *, settings: Mapping[str, Any] | None = None, config: StrPath | None = None
) -> Outcome:
    """Run a program's text. `settings` are in docs/lightbot.md. Raises InputError, saying where, for bad input."""
    return outcome_of(machine_of(load_board(board)), parse_program(program, settings_of(config, settings)))
