"""`evaluate`, for any game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoarena import registry
from evoarena.brains.sources import AgentSource, load_any_agent
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.games.base import Game
from evoarena.games.loading import GameSource, game_of
from evoarena.games.rounds import Opponent, Played
from evoarena.games.runner import running
from evoarena.games.spec import RANDOM

MAX_EPISODES = 10**6


@displayed
@dataclass(frozen=True)
class EvalResult:
    """How an agent did. `returns` has one for each episode, NaN if the game `failed` in it; the means leave those out.

    With an opponent, `wins` are the agent's and then the other's, and `against_return` is the other's mean.
    """

    game: str
    episodes: int
    mean_return: float | None
    returns: list[float]
    failed: int
    against: str | None = None
    against_return: float | None = None
    wins: tuple[int, int] | None = None
    draws: int | None = None


def evaluate(
    agent: AgentSource,
    *,
    against: AgentSource | None = None,
    game: GameSource | None = None,
    episodes: int = 100,
    seed: int = 0,
    workers: int | None = None,
    notify: Notify = log,
) -> EvalResult:
    """Play fresh episodes with an agent (an Agent, a run folder or a file), in its own game or in `game`.

    `against` is "random", a scripted player's name, or another agent. In a game of several players it takes every other
    seat, by default as "random", and each start is played from every seat. In a game of one, it plays the same
    episodes. The highest return wins. Raises InputError for bad input.
    """
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be 1 to a million, not {episodes}")
    loaded = load_any_agent(agent)
    with running(game_of(loaded, game, notify), workers, notify) as runner:
        spec = runner.game.spec
        runner.game.check_fits(loaded)
        against = RANDOM if against is None and spec.players > 1 else against
        opponent = RANDOM if against is None else opponent_in(runner.game, against)
        if episodes % spec.players:
            notify(f"{episodes} episodes do not divide among {spec.players} seats, so the first seats get one more.")
        played = runner.play(loaded, fresh := runner.fresh_round(seed, "evaluation", episodes, opponent))
        if against is not None and spec.players == 1:
            other = runner.play(opponent, fresh)
            played = played._replace(returns=np.dstack([played.own, other.own]))
    if played.notice:
        notify(f"Some episodes failed: {played.notice}.")
    if spec.players > 1 and opponent != RANDOM and repeats(played, spec.players):
        notify("Every start ended alike. If the game has no chance, these are the same few games again and again.")
    own = played.own[0]
    result: dict[str, Any] = {
        "game": spec.name,
        "episodes": episodes,
        "returns": own.tolist(),
        "failed": int(np.isnan(own).sum()),
    }
    if against is not None:
        result |= {
            "against": str(against) if isinstance(against, str | Path) else "another agent",
            "against_return": _mean(played.returns[0, :, 1:]),
            "wins": (int((played.margins > 0).sum()), int((played.margins < 0).sum())),
            "draws": int((played.margins == 0).sum()),
        }
    return EvalResult(mean_return=_mean(own), **result)


def opponent_in(game: Game, source: AgentSource) -> Opponent:
    names = (RANDOM, *game.spec.scripted)
    if isinstance(source, str) and source in names:
        return source
    if isinstance(source, str) and source not in registry.AGENTS and not Path(source).exists():
        raise InputError(f"{source}: no such opponent; expected {', '.join(names)}, a run folder or an agent file")
    try:
        game.check_fits(agent := load_any_agent(source))
    except InputError as error:
        raise InputError(f"the opponent must be {', '.join(names)} or an agent of this game ({error})") from None
    return agent


def repeats(played: Played, players: int) -> bool:
    outcomes = np.column_stack([played.returns[0], played.steps[0]])
    return len(outcomes) > 4 * players and np.array_equal(outcomes[players:], outcomes[:-players])


def _mean(values: np.typing.NDArray[np.float64]) -> float | None:
    return float(np.nanmean(values)) if np.isfinite(values).any() else None
