"""What a game does not declare, found out by trial: whose turn it is, each seat's colour, and a click's area.

Each probe runs on the episode's worker, and leaves the episode as it was.
"""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from evoarena.games.batch import Batch
from evoarena.games.canvas import Canvas
from evoarena.games.spec import RANDOM
from evoarena.players.contestants import SeatPlayer
from evoarena.viewer.game.episode import Episode

_MOVE_TRIALS = 16
_MOVE_STEPS = 4
_OPENING_STEPS = 48
_COLOUR_TRIALS = 6  # for each seat
_STRIDE = 1 / 64  # as a share of the drawing's side
_HALVINGS = 7


def _random_steps(batch: Batch, count: int, varied: tuple[int, int] | None = None) -> Iterator[Batch]:
    """Play randomly on a copy of the batch, and yield the copy after each step.

    `varied` is (seat, seed): that seat draws its first move with that seed.
    """
    batch = batch.copy()
    players = [SeatPlayer(batch, RANDOM, seat, 0) for seat in range(batch.spec.players)]
    for step in range(count):
        for player in [*players, SeatPlayer(batch, RANDOM, *varied)] if varied and not step else players:
            player.decide(batch, batch.actions)
        batch.step()
        yield batch


def _opening(batch: Batch) -> Iterator[Batch]:
    """The batch, and a copy after each of the next steps of random play, for as long as the episode goes on."""
    yield batch
    for later in _random_steps(batch, _OPENING_STEPS):
        if later.is_over[0]:
            return
        yield later


def move_matters(episode: Episode, seat: int) -> bool:
    """For a game without `acting`: whether the seat's next move changes any sense or reward of the next few steps."""

    def sequel(trial: int) -> list[bytes]:
        steps = _random_steps(episode.batch, _MOVE_STEPS, (seat, trial))
        return [batch.rewards.tobytes() + batch.senses().tobytes() for batch in steps]

    first = sequel(0)
    return any(sequel(trial) != first for trial in range(1, _MOVE_TRIALS))


def has_turns(episode: Episode) -> bool:
    """Whether the game is turn-based, which is when every seat sits out some early step.

    A game without `acting` is turn-based if some seat's first move does not matter.
    """
    spec = episode.batch.spec
    if spec.players == 1:
        return False
    if not spec.has_acting:
        return not all(move_matters(episode, seat) for seat in range(spec.players))
    return not np.all([batch.acting[0].copy() for batch in _opening(episode.batch)], axis=0).any()


def seat_colours(episode: Episode) -> list[str | None]:
    """For each seat, the commonest colour among the shapes that its moves change and no opponent's moves do."""
    spec = episode.batch.spec
    if spec.players == 1:
        return [None]
    changed = [collections.Counter[str]() for _ in spec.teams]
    trials = np.zeros(spec.players, int)
    for batch in _opening(episode.batch):
        for seat in np.flatnonzero(batch.acting[0] & (trials < _COLOUR_TRIALS)).tolist():
            trials[seat] += 1
            one, other = (_shapes_after(batch, seat, 2 * int(trials[seat]) + offset) for offset in range(2))
            changed[seat].update(sorted(colour for kind, colour, *_ in one ^ other if kind != "text"))
    sides = spec.teams if spec.team_count > 1 else range(spec.players)
    colours: list[str | None] = []
    for own, side in zip(changed, sides, strict=True):
        theirs = {colour for seen, other in zip(changed, sides, strict=True) if other != side for colour in seen}
        colours.append(next((colour for colour, _ in own.most_common() if theirs and colour not in theirs), None))
    return colours


def _shapes_after(batch: Batch, seat: int, seed: int) -> set[tuple[Any, ...]]:
    picture = next(_random_steps(batch, 1, (seat, seed))).draw(0)
    return set(map(tuple, picture.shapes)) if isinstance(picture, Canvas) else set()


def click_area(episode: Episode, point: Sequence[float], bounds: Sequence[float]) -> tuple[int, list[float]]:
    """The option under a point, or −1, and the box around the point in which a click gives the same option.

    The box and the drawing's `bounds` are each x, y, width and height.
    """
    if (option := episode.click(*point)) < 0:
        return option, []
    centre = list(point)
    sizes = [0.0, 0.0]

    def reach(axis: int, limit: float) -> float:
        """The farthest place from the centre towards `limit` that has the option: by strides, then by bisection."""

        def has_option(place: float) -> bool:
            return episode.click(*((centre[0], place) if axis else (place, centre[1]))) == option

        inside = centre[axis]
        strides = int(min(abs(limit - inside) / bounds[2 + axis], 1) / _STRIDE) + 1
        outside = limit
        for place in np.linspace(inside, limit, strides + 1)[1:-1].tolist():
            if not has_option(place):
                outside = place
                break
            inside = place
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if has_option(middle) else (inside, middle)
        return inside

    for axis in (0, 1, 0):  # across again, since a round area is widest at its middle
        low, high = reach(axis, bounds[axis]), reach(axis, bounds[axis] + bounds[2 + axis])
        centre[axis] = (low + high) / 2
        sizes[axis] = high - low
    return option, [centre[0] - sizes[0] / 2, centre[1] - sizes[1] / 2, *sizes]
