"""Who can take each seat of a game. The page names a player "champion", "you", "random" or "script:NAME"."""

from collections.abc import Sequence

from evoarena.brains.agent import Agent
from evoarena.games.rounds import seated
from evoarena.games.spec import RANDOM, Spec

CHAMPION, YOU, SCRIPT = "champion", "you", "script:"


def players_for(spec: Spec, champion: Agent | None, seat: int) -> list[str]:
    """All who can take the seat. The default comes first: the champion, or its stand-in for the seat's role."""
    others = [*(SCRIPT + name for name in spec.scripted), RANDOM, YOU]
    if not champion:
        return others
    who = seated(spec, champion, seat).who
    default = CHAMPION if isinstance(who, Agent) else RANDOM if who == RANDOM else SCRIPT + who
    return list(dict.fromkeys([default, *others]))


def default_seats(spec: Spec, champion: Agent | None) -> list[str]:
    return [players_for(spec, champion, seat)[0] for seat in range(spec.players)]


def seating_error(spec: Spec, champion: Agent | None, seats: Sequence[str]) -> str | None:
    """Why these players cannot take the seats, or None if they can."""
    if len(seats) != spec.players:
        return f"{spec.name} has {spec.players} seats, not {len(seats)}"
    for seat, player in enumerate(seats):
        if player in players_for(spec, champion, seat):
            continue
        if player == CHAMPION and champion:
            return f"the champion has no network for the role '{spec.roles[seat]}'"
        return f"{spec.name} has no player '{player.removeprefix(SCRIPT)[:80]}'"
    return None
