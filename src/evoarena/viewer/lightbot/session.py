"""One page's puzzle. The page holds the board and the program, and sends both with each question.

web/src/lightbot/protocol.ts has the messages' types.
"""

import contextlib
import dataclasses
import functools
import threading
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from evoarena.errors import InputError
from evoarena.evaluators.threads import available_cores
from evoarena.viewer.library import Library
from evoarena.viewer.stream import Command, Json, Name, Session, Upload
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.lightbot.answers import Outcome, outcome_of
from evoarena.worlds.lightbot.board import FACINGS, MAX_SIDE, Board, parse_layout
from evoarena.worlds.lightbot.board_files import BUILT_IN, SIZE_LIMIT, load_board, parse_board
from evoarena.worlds.lightbot.evolution import evolve
from evoarena.worlds.lightbot.machine import Machine, machine_of
from evoarena.worlds.lightbot.program import CALL_1, SIZE, Code, format_program, parse_program
from evoarena.worlds.lightbot.settings import LightbotSettings
from evoarena.worlds.lightbot.solving import solve

_SECONDS = {"evolve": 30, "solve": 120}
_MOST_STEPS = 3000
_NO_PROGRAM = "main:"


class Load(Command):
    type: Literal["load"]
    board: Name | Upload
    entry: int = Field(default=0, ge=0)


class Ask(Command):
    """Run the program, search for a better one, or stop. Each type first ends any search that is under way."""

    type: Literal["run", "evolve", "solve", "stop"]
    board: str
    program: str
    recursion: bool


class LightbotSession(Session):
    COMMANDS = TypeAdapter(Annotated[Load | Ask, Field(discriminator="type")])

    def __init__(self, library: Library, _: Trainer) -> None:
        super().__init__()
        self._seed = library.seed
        self._stop = threading.Event()
        self._searcher: threading.Thread | None = None
        self._news: Json = {}

    def handle(self, command: Load | Ask) -> None:
        if isinstance(command, Load):
            self._load(command)
            return
        self._end_search(is_reported=command.type == "stop")
        if command.type != "stop":
            self._answer(command)

    def _answer(self, question: Ask) -> None:
        about = "board"
        try:
            board = _typed_board(question.board)
            about = "program"
            program = _NO_PROGRAM if question.type == "evolve" else question.program
            code = _typed_program(program, recursion=question.recursion)
        except InputError as error:  # both are often unfinished while they are edited
            pictures = {"board": _draft_board(question.board), "program": _draft_program(question.program)}
            self.outbox.append({"type": "unfit", "about": about, "text": str(error), **pictures})
            return
        if question.type == "run":
            trace = trace_of(board, machine_of(board), code)
            self.outbox.append({"type": "ran", "asked": question.program, "board": _picture(board), **trace})
        else:
            self._stop = threading.Event()
            self._seed += 1
            self._searcher = threading.Thread(target=self._search, args=[board, question], daemon=True)
            self._searcher.start()

    def _end_search(self, *, is_reported: bool) -> None:
        self._stop.set()
        if self._searcher:
            self._searcher.join()
        self.changed &= is_reported

    def close(self) -> None:
        self._stop.set()

    def _load(self, order: Load) -> None:
        if isinstance(order.board, Upload):
            board = self.read(order.board, functools.partial(parse_board, name=order.board.name, entry=order.entry))
        elif order.board in BUILT_IN:
            board = load_board(BUILT_IN[order.board])
        else:
            raise InputError(f"there is no board '{order.board}'")
        self._end_search(is_reported=False)
        self.outbox.append(
            {"type": "board", "board": _picture(board), "names": list(BUILT_IN), "slots": LightbotSettings().slots}
        )

    def _search(self, board: Board, order: Ask) -> None:
        machine = machine_of(board)

        def tell(best: Outcome, is_done: bool = False) -> None:
            trace = trace_of(board, machine, parse_program(best.program, LightbotSettings(recursion=order.recursion)))
            self._news = {"search": order.type, "done": is_done, **trace, **dataclasses.asdict(best)}
            self.changed = True

        seconds = _SECONDS[order.type]
        rules = {"recursion": order.recursion}
        workers = max(available_cores() - 1, 1)
        if order.type == "evolve":
            best: Outcome = evolve(
                board,
                duration=seconds,
                settings=rules,
                seed=self._seed,
                workers=workers,
                on_improvement=tell,
                stop=self._stop,
            )
        else:
            best = solve(
                board,
                duration=seconds,
                program=order.program.strip() or _NO_PROGRAM,
                settings=rules,
                workers=workers,
                on_progress=tell,
                stop=self._stop,
            )
        tell(best, True)

    def step(self) -> float:
        """Does nothing, since the page animates a program's trace by itself."""
        return 1.0

    def frame(self) -> Json:
        return self._news


def _typed_board(text: str) -> Board:
    if len(text) > SIZE_LIMIT:
        raise InputError(f"a board's text is at most {SIZE_LIMIT:,} characters")
    return parse_board(text, name="", entry=0, notify=lambda _: None)  # the page shows any guess that is made


def _typed_program(text: str, *, recursion: bool) -> Code:
    return parse_program(text.strip() or _NO_PROGRAM, LightbotSettings(recursion=recursion))


def _draft_board(text: str) -> Json | None:
    """The picture of a board that may not be playable yet, so that clicks can finish it. None if it has no picture."""
    with contextlib.suppress(InputError):
        return _picture(_typed_board(text))
    with contextlib.suppress(InputError):
        layout = parse_layout(text[:SIZE_LIMIT])
        if layout.facing in FACINGS and len(layout.heights[0]) <= MAX_SIDE and len(text) <= SIZE_LIMIT:
            return layout._asdict() | {"facing": FACINGS.index(layout.facing)}
    return None


def _draft_program(text: str) -> str | None:
    """The program for the editor's slots, even if it makes a forbidden call. None if the text cannot be read."""
    with contextlib.suppress(InputError):
        return format_program(_typed_program(text, recursion=True))
    return None


def _picture(board: Board) -> Json:
    return dataclasses.asdict(board) | {"facing": FACINGS.index(board.facing)}


def trace_of(board: Board, machine: Machine, code: Code) -> Json:
    """The program's outcome, and a step for each slot that it reaches.

    A step has the innermost three slots of the call stack, the robot's pose and the lit lamps.
    """
    outcome = outcome_of(machine, code)
    stack = [[0, -1]]
    state = 0
    lit = 0
    actions = 0
    steps = list[Json]()
    while stack and actions < outcome.actions and len(steps) < _MOST_STEPS:
        stack[-1][1] += 1
        routine, slot = stack[-1]
        if slot == code[routine, SIZE]:
            stack.pop()
            continue
        if (command := int(code[routine, slot])) < CALL_1:
            lit ^= int(machine.toggles[command, state])
            state = int(machine.moves[command, state])
            actions += 1
        lamps = [lamp for bit, lamp in enumerate(board.lamps) if lit >> bit & 1]
        steps.append({"slots": [list(call) for call in stack[-3:]], "pose": board.poses[state], "lit": lamps})
        if command >= CALL_1:
            stack.append([command - CALL_1 + 1, -1])
    return dataclasses.asdict(outcome) | {"steps": steps, "cut": actions < outcome.actions}
