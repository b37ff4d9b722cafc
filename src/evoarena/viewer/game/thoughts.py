"""What an agent's search thinks of a position, for the page. It is worked out on the episode's worker."""

import collections
import contextlib
import dataclasses
import itertools

import numpy as np

from evoarena import painting
from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.games.canvas import Canvas
from evoarena.players.search.searcher import Searcher
from evoarena.viewer.game.episode import Episode
from evoarena.viewer.stream import Json

_ACROSS, _DOWN = 75, 50  # the grid of points at which `click` is tried
_LONGEST_LINE = 12
_LEAST_THINK = 1000  # for an agent that plays by its policy alone

_Place = tuple[float, float, float]


def thoughts(episode: Episode, agent: Agent, seat: int) -> Json:
    """The allowed options, the best first, and the line of play that the search expects."""
    batch = episode.batch
    agent = dataclasses.replace(agent, strength=1.0)
    found = Searcher(batch, agent if agent.think else agent.thinking(_LEAST_THINK), seed=episode.seed).thoughts(
        batch, 0, seat
    )
    options = np.flatnonzero(np.isfinite(found.values)).tolist()
    options.sort(key=lambda option: (option != found.option, -found.values[option]))
    places = {}
    with contextlib.suppress(InputError):  # the page reports a fault of `draw` or `click` where it meets one itself
        places = _places(episode, seat, options)
    return {
        "seat": seat,
        "steps": int(batch.steps[0]),
        "positions": found.positions,
        "isForWins": found.is_for_wins,
        "options": [{"option": one, "value": float(found.values[one]), "place": places.get(one)} for one in options],
        "line": _line(episode, found.line[:_LONGEST_LINE]),
    }


def _line(episode: Episode, options: list[int]) -> list[Json]:
    """The expected line of play, with the seat that makes each move.

    Only a line's last move can depend on dice, so that move is not played.
    """
    batch = episode.batch.copy()
    moves = list[Json]()
    for option in options:
        if moves:
            batch.step()
        while not (batch.acting[0].any() or batch.is_over[0]):
            batch.step()
        batch.actions[0] = option
        moves.append({"seat": int(batch.acting[0].argmax()), "option": option})
    return moves


def _places(episode: Episode, seat: int, options: list[int]) -> dict[int, _Place | None]:
    """For each option that can be clicked, the centre and the width of its area in the drawing.

    The seat's earlier results are reused while a click at each centre still gives the same option.
    """
    known = episode.places.setdefault(seat, {})
    still_hold = (n in known and ((place := known[n]) is None or episode.click(*place[:2]) == n) for n in options)
    if not episode.batch.spec.has_click or all(still_hold):
        return known
    picture = episode.batch.draw(0)
    if not isinstance(picture, Canvas):
        return {}
    x, y, width, height = picture.bounds or painting.around(picture.shapes)
    across, down = x + width * (np.arange(_ACROSS) + 0.5) / _ACROSS, y + height * (np.arange(_DOWN) + 0.5) / _DOWN
    points = collections.defaultdict(list)
    for point in itertools.product(across.tolist(), down.tolist()):
        points[episode.click(*point)].append(point)
    points.pop(-1, None)
    known |= dict.fromkeys(options)
    for option, own in points.items():
        xs, ys = np.transpose(own)
        known[option] = float(xs.mean()), float(ys.mean()), float(np.ptp(xs)) + width / _ACROSS
    return known
