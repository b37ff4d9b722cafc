"""Recording an episode, by playing it again from its start."""

import numpy as np

from evoarena.brains.controls import action_names
from evoarena.errors import InputError, Notify
from evoarena.games.canvas import Canvas
from evoarena.viewer.game.match import Match
from evoarena.viewer.game.scenes import PLOTTED_ACTIONS, PLOTTED_SENSES, sides_scene, standing_scene
from evoarena.viewer.recording import Recording
from evoarena.viewer.stream import Json, rounded

_LEAST_APART = 1 / 60


def record_episode(match: Match, seconds: float, notify: Notify, watched: int = 0) -> Recording:
    """Record the episode to its end, or only up to now if a person plays in it.

    The recording shows one mind: that of the seat `watched` if the champion has it, or else of its first seat.
    """
    spec = match.spec
    seat = match.mind_seat(watched)
    network = None if seat is None else match.minds[seat].network()
    opening = {"network": network, "seats": match.seats, "sides": sides_scene(match)}
    apart = max(1 / spec.decisions_per_second, _LEAST_APART)
    recording = Recording("game", spec.name, opening, apart=apart, seconds=seconds)
    for is_new in match.replayed():
        recording.add(
            match.moment.steps / spec.decisions_per_second, lambda: _frame(match, seat), is_last=match.moment.is_over
        )
        if recording.is_cut and is_new:
            break
    if match.failure:
        raise InputError(match.failure)
    if match.drawing_failure:
        notify(f"The game cannot be drawn, so its senses and actions are shown: {match.drawing_failure}")
    return recording


def _frame(match: Match, seat: int | None) -> Json:
    mind = None if seat is None else match.minds.get(seat)
    return {
        **standing_scene(match.moment),
        "picture": match.draw() or _bars(match),
        "mind": mind and rounded(mind.activity(match.blind), 3) | {"seat": seat},
    }


def _bars(match: Match) -> Json:
    """Bars of the first seat's senses and actions, for a game without a drawing."""
    canvas = Canvas()
    spec = match.spec
    moment = match.moment
    actions = action_names(spec.actions)
    rows = [
        *((*pair, "#4fd8ff") for pair in zip(spec.senses[:PLOTTED_SENSES], moment.senses[0], strict=False)),
        *((*pair, "#ffd75e") for pair in zip(actions[:PLOTTED_ACTIONS], moment.actions[0], strict=False)),
        ("return", moment.returns[0], "#6cf09a"),
    ]
    for row, (name, value, colour) in enumerate(rows):
        canvas.text(0, row, name[:20], size=0.6)
        canvas.rect(11, row, 3.5 * float(np.tanh(np.nan_to_num(value))), 0.7, colour)
        canvas.text(15, row, f"{value:.3g}", size=0.6)
    return {"shapes": canvas.shapes, "bounds": [-0.5, -0.5, 19, len(rows) + 0.7]}
