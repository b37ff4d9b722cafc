"""Filming a Lightbot program from above."""

from evoarena import painting
from evoarena.filming.camera import Camera, Pictures, RecordRequest
from evoarena.games.canvas import Canvas
from evoarena.viewer.lightbot.session import trace_of
from evoarena.viewer.stream import Json
from evoarena.worlds.lightbot.board import Board
from evoarena.worlds.lightbot.board_files import load_board
from evoarena.worlds.lightbot.evolution import evolve
from evoarena.worlds.lightbot.machine import machine_of
from evoarena.worlds.lightbot.program import parse_program
from evoarena.worlds.lightbot.settings import LightbotSettings

_USUAL_BOARD = "tower"
_SEARCH_SECONDS = 3
_STEP_SECONDS = 0.25
_LAST_SECONDS = 2.0
_WAYS = (0, -1), (1, 0), (0, 1), (-1, 0)


def _canvas(board: Board, program: str, step: Json) -> Canvas:
    """Draw one step. Higher tiles are lighter, and the commands that are running are gold."""
    canvas = Canvas()
    highest = max(height or 1 for row in board.heights for height in row)
    for row, heights in enumerate(board.heights):
        for column, height in enumerate(heights):
            if height is not None:
                shade = 60 + 90 * height // highest
                canvas.rect(column + 0.03, row + 0.03, 0.94, 0.94, (shade, shade + 8, shade + 30))
                if (row, column) in board.lamps:
                    colour = "gold" if (row, column) in step["lit"] else "#2f6fe0"
                    canvas.circle(column + 0.5, row + 0.5, 0.4, colour)
                canvas.text(column + 0.07, row + 0.04, height, size=0.22)
    row, column, facing = step["pose"]
    canvas.circle(column + 0.5, row + 0.5, 0.25, "white")
    canvas.circle(column + 0.5 + 0.16 * _WAYS[facing][0], row + 0.5 + 0.16 * _WAYS[facing][1], 0.08, "black")
    size = max(len(board.heights), len(board.heights[0]), 6) / 18
    for line, routine in enumerate(program.split(" | ")):
        name, *commands = routine.split()
        y = len(board.heights) + size * (0.5 + 1.4 * line)
        canvas.text(0, y, name, "#93a0b8", size)
        for slot, command in enumerate(commands):
            is_running = [("main:", "f1:", "f2:").index(name), slot] in step["slots"]
            canvas.text(size * (3 + 1.1 * slot), y, command, "gold" if is_running else "white", size)
    return canvas


def _pictures(request: RecordRequest) -> Pictures:
    board = load_board(request.options["board"] or _USUAL_BOARD, notify=request.library.notify)
    program = request.options["program"] or evolve(board, duration=_SEARCH_SECONDS, seed=request.library.seed).program
    trace = trace_of(board, machine_of(board), parse_program(program, LightbotSettings(recursion=True)))
    steps = [{"slots": [], "pose": board.poses[0], "lit": []}, *trace["steps"]]
    for number, step in enumerate(steps, 1):
        drawn = _canvas(board, trace["program"], step).shapes
        yield (
            painting.paint(drawn, painting.around(drawn), 440),
            _LAST_SECONDS if number == len(steps) else _STEP_SECONDS,
        )


CAMERA = Camera(("board", "program"), _pictures)
