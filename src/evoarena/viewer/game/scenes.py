"""The messages that describe a match to the page. web/src/game/protocol.ts has their types."""

import numpy as np

from evoarena.brains.controls import action_names, spans
from evoarena.viewer.game.hosting import Moment
from evoarena.viewer.game.match import YOU, Match, winner_of
from evoarena.viewer.stream import Json, numbers

PLOTTED_SENSES, PLOTTED_ACTIONS = 16, 7


def game_scene(match: Match, source: str | None) -> Json:
    spec = match.spec
    return {
        "type": "game",
        "name": spec.name,
        "source": source,
        "senses": spec.senses,
        "actions": [
            {
                "name": name,
                "options": None if isinstance(action, str) else action.options,
                "keys": keys.keys,
            }
            for name, action, keys in zip(action_names(spec.actions), spec.actions, match.person.layout, strict=True)
        ],
        "confirms": match.person.confirms,
    }


def standing_scene(moment: Moment) -> Json:
    return {
        "steps": moment.steps,
        "isOver": moment.is_over,
        "returns": numbers(moment.returns),
        "winner": winner_of(moment.returns.tolist()) if moment.is_over else None,
    }


def match_scene(match: Match, watched: int) -> Json:
    picture = match.draw()
    winners = [winner_of(returns) for returns in match.finished]
    epoch = match.agent.about.get("epoch") if match.agent else None
    return {
        **standing_scene(match.moment),
        "players": match.players,
        "seats": match.seats,
        "watched": watched,
        "epoch": epoch if isinstance(epoch, int) else None,
        "episodes": len(winners),
        "wins": [winners.count(seat) for seat in range(match.spec.players)],
        "meanReturns": numbers(np.mean(match.finished, axis=0)) if winners else None,
        "waits": match.waits,
        "blind": match.blind,
        "you": _person_scene(match) if YOU in match.seats else None,
        "picture": picture,
        "plots": None if picture else _plots_scene(match, watched),
        "failure": match.failure,
        "drawingFailure": match.drawing_failure,
    }


def _person_scene(match: Match) -> Json:
    allowed = match.moment.allowed[match.seats.index(YOU)]
    return {
        "isAwaited": match.is_waiting,
        "canAct": match.takes_keys,
        "allowed": [allowed[flags].tolist() if flags else None for _, flags in spans(match.spec.actions)],
        "upcoming": match.person.upcoming,
        "rests": match.person.rests,
    }


def _plots_scene(match: Match, seat: int) -> Json:
    """The last steps: for each sense and action a list of values."""
    moments = match.moments
    return {
        "steps": [moment.steps for moment in moments],
        "senses": numbers(np.transpose([moment.senses[seat][:PLOTTED_SENSES] for moment in moments]), 4),
        "actions": numbers(np.transpose([moment.actions[seat][:PLOTTED_ACTIONS] for moment in moments]), 4),
        "reward": numbers([moment.rewards[seat] for moment in moments], 4),
    }
