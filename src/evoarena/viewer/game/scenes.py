"""The messages that describe a match to the page. web/src/game/protocol.ts has their types."""

import numpy as np

from evoarena.brains.controls import action_names, spans
from evoarena.viewer.game.episode import Moment
from evoarena.viewer.game.keys import default_keys
from evoarena.viewer.game.match import Match
from evoarena.viewer.game.person import confirms
from evoarena.viewer.game.seating import players_for
from evoarena.viewer.stream import Json, numbers

PLOTTED_SENSES, PLOTTED_ACTIONS = 16, 7


def game_scene(match: Match, source: str | None) -> Json:
    spec = match.spec
    layout = default_keys(spec.actions)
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
            for name, action, keys in zip(action_names(spec.actions), spec.actions, layout, strict=True)
        ],
        "confirms": confirms(spec),
        "hasClick": spec.has_click,
        "sides": sides_scene(match),
    }


def sides_scene(match: Match) -> Json:
    spec = match.spec
    return {"teams": spec.teams, "roles": spec.roles, "colours": match.colours, "isContest": spec.is_contest}


def standing_scene(moment: Moment) -> Json:
    return {
        "steps": moment.steps,
        "isOver": moment.is_over,
        "returns": numbers(moment.returns),
        "teamReturns": numbers(moment.team_returns),
        "winner": moment.winner,
        "acting": moment.acting.tolist(),
    }


def match_scene(match: Match, watched: int) -> Json:
    picture = match.draw()
    winners = [winner for _, winner in match.finished]
    people = match.people
    others = [seat for seat in people.persons if people.have_own_keys and seat != people.current]
    epoch = match.agent.about.get("epoch") if match.agent else None
    return {
        **standing_scene(match.moment),
        "players": [players_for(match.spec, match.agent, seat) for seat in range(match.spec.players)],
        "seats": match.seats,
        "watched": watched,
        "epoch": epoch if isinstance(epoch, int) else None,
        "episodes": len(winners),
        "wins": [winners.count(team) for team in range(match.spec.team_count)],
        "meanReturns": numbers(np.mean([returns for returns, _ in match.finished], axis=0)) if winners else None,
        "waits": people.waits,
        "blind": match.blind,
        "strength": match.strength.value,
        "adapts": match.strength.adapts,
        "hasMoves": not match.moves.is_empty,
        "canThink": match.can_think,
        "canTakeBack": match.can_take_back,
        "you": None if people.current is None else _person_scene(match, people.current),
        "others": [_person_scene(match, seat) for seat in others],
        "picture": picture,
        "plots": None if picture else _plots_scene(match, watched),
        "failure": match.failure,
        "drawingFailure": match.drawing_failure,
        "clickFailure": match.click_failure,
    }


def _person_scene(match: Match, seat: int) -> Json:
    person = match.people.persons[seat]
    allowed = match.moment.allowed[seat]
    return {
        "seat": seat,
        "isAwaited": match.is_waiting,
        "canAct": seat in match.people.due,
        "keys": match.people.keys_of(seat),
        "allowed": [allowed[flags].tolist() if flags else None for _, flags in spans(match.spec.actions)],
        "unchosen": person.unchosen(allowed),
        "upcoming": person.upcoming,
        "rests": person.rests,
    }


def _plots_scene(match: Match, seat: int) -> Json:
    """The plots of a seat's last steps: a list of values for each sense and each action."""
    moments = match.moments
    return {
        "steps": [moment.steps for moment in moments],
        "senses": numbers(np.transpose([moment.senses[seat][:PLOTTED_SENSES] for moment in moments]), 4),
        "actions": numbers(np.transpose([moment.actions[seat][:PLOTTED_ACTIONS] for moment in moments]), 4),
        "reward": numbers([moment.rewards[seat] for moment in moments], 4),
    }
