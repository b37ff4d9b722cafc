"""`evaluate`, for any game."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.games.game import Game
from evoarena.games.loading import GameSource, game_of, load_game
from evoarena.games.rounds import Contestant, Numbers, Played, Round, teams_of
from evoarena.games.spec import RANDOM, Spec
from evoarena.intervals import Estimate, clustered_share
from evoarena.matches.calibration import at_strength
from evoarena.matches.runner import Runner, running, usual_opponent
from evoarena.players.contestants import contestant_of, thinking
from evoarena.runs.agents import AgentSource

MAX_EPISODES = 10**6


@dataclass(frozen=True)
class SeatResult:
    """How the tested player did in one seat, or in all seats of a role, over the `episodes` in which it sat there.

    `wins`, `draws` and `losses` are those of the seat's team, and are None in a game that nobody wins. `par` is the
    seat's mean return when the opponent plays every seat, and `par_wins` is the share of those games that the seat's
    team wins. For a seat that the agent leaves to a stand-in, `is_tested` is false and the figures are the opponent's.
    """

    role: str | None
    is_tested: bool
    episodes: int
    mean_return: float | None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    par: float | None = None
    par_wins: float | None = None


@displayed
@dataclass(frozen=True)
class EvalResult:
    """The result of `evaluate`.

    `returns` has the return of the player's team in each episode. It is NaN where the game failed; `failed` counts
    those episodes, and the means leave them out.

    With an opponent, `against_return` is the opponent's mean return. `wins` is the pair (player's wins, opponent's
    wins), or None in a game that nobody wins. `win_share` has a 95% interval, in which all episodes from one start (one
    seed) count as a single observation. `starts` is the number of observations. It is 1 if every start gave the same
    games.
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
    win_share: Estimate | None = None
    starts: int = 0
    seats: list[SeatResult] = field(default_factory=list)
    roles: dict[str, SeatResult] = field(default_factory=dict)


def evaluate(
    agent: AgentSource,
    *,
    against: AgentSource | None = None,
    think: int | None = None,
    think_ms: float | None = None,
    against_think: int | None = None,
    strength: float | None = None,
    against_strength: float | None = None,
    game: GameSource | None = None,
    episodes: int = 100,
    seed: int = 0,
    workers: int | None = None,
    notify: Notify = log,
) -> EvalResult:
    """Play fresh episodes with an agent (an Agent, a run folder or a file), in its own game or in `game`.

    With `game`, the agent may also be a scripted player's name, or "random". `against` names the opponent in any of
    these ways; the default is "random", or the agent's stand-ins. The opponent plays every other team, and the agent
    plays each start once in each of its teams. In a game of one team, the opponent plays the same episodes by itself.

    `think`, `think_ms` and `strength` are as for `Player`. `against_think` and `against_strength` are the same for the
    opponent. Raises InputError for bad input.
    """
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be 1 to a million, not {episodes}")
    tested = contestant_of(agent)
    with running(_game_for(tested, game, notify), tested, workers, notify) as runner:
        spec = runner.game.spec
        tested = thinking(contestant_in(runner.game, tested, "agent"), think, think_ms)
        opponent = usual_opponent(tested) if against is None else contestant_in(runner.game, against, "opponent")
        opponent = thinking(opponent, against_think, None)
        tested = at_strength(tested, strength, runner, notify)
        opponent = at_strength(opponent, against_strength, runner, notify)
        per_start = len(teams_of(spec, tested))
        if episodes % per_start:
            whom = "seats" if spec.team_count == spec.players else "teams"
            notify(f"{episodes} episodes do not divide among {per_start} {whom}, so the first {whom} get one more.")
        fresh = runner.fresh_round(tested, seed, "evaluation", episodes, opponent)
        played = runner.play(tested, fresh)
        has_opponent = against is not None or spec.team_count > 1
        par = runner.play(opponent, fresh) if has_opponent else None
        is_repeated = _repeats(runner, tested, opponent, fresh, played, par)
    for remark in played.remarks.values():
        notify(remark)
    if played.notice:
        notify(f"Some episodes failed: {played.notice}.")
    if is_repeated:
        notify("Nothing is left to chance: every start repeats the same play, so the repeats are not counted.")
    own = played.own[0]
    result = EvalResult(
        game=spec.name,
        episodes=episodes,
        mean_return=_mean(own),
        returns=own.tolist(),
        failed=int(np.isnan(own).sum()),
        starts=1 if is_repeated else -(-episodes // per_start),
        seats=[seat_result(spec, tested, played, par, [seat]) for seat in range(spec.players)],
        roles=role_results(spec, tested, played, par),
    )
    if par is None:
        return result
    name = opponent if isinstance(opponent, str) else "its stand-ins" if against is None else "another agent"
    result = dataclasses.replace(result, against=str(against) if isinstance(against, str | Path) else name)
    return _compared(result, spec, played if spec.team_count > 1 else _side_by_side(played, par), per_start)


def _game_for(tested: Contestant, game: GameSource | None, notify: Notify) -> Game:
    if isinstance(tested, Agent):
        return game_of(tested, game, notify)
    if game is None:
        raise InputError(
            f"{tested}: no such agent; expected a run folder or an agent file. For a scripted player, name its game "
            "with --game"
        )
    return load_game(game, notify)


def contestant_in(game: Game, source: AgentSource, what: str) -> Contestant:
    """Return a scripted player of the game, or an agent that fits it. Errors call it `what`, such as "opponent"."""
    names = (RANDOM, *game.spec.scripted)
    if isinstance(source, str) and source in names:
        return source
    try:
        if isinstance(who := contestant_of(source), Agent):
            game.check_fits(who)
            return who
    except InputError as error:
        raise InputError(f"the {what} must be {', '.join(names)} or an agent of this game ({error})") from None
    raise InputError(f"{source}: no such {what}; expected {', '.join(names)}, a run folder or an agent file")


def _repeats(
    runner: Runner, tested: Contestant, opponent: Contestant, episodes: Round, played: Played, par: Played | None
) -> bool:
    is_compared = par is not None and runner.game.spec.team_count == 1
    if par is not None and is_compared and not runner.repeats(opponent, episodes, par):
        return False
    return runner.repeats(tested, episodes, played)


def _side_by_side(played: Played, other: Played) -> Played:
    """Two players' results in the same episodes of a game of one team, as if they had met."""
    return Played((0, 1), played.teams, np.dstack([played.own, other.own]), played.steps)


def _compared(result: EvalResult, spec: Spec, played: Played, per_start: int) -> EvalResult:
    result = dataclasses.replace(result, against_return=_mean(played.others))
    if spec.team_count > 1 and not spec.is_contest:
        return result
    outcomes = played.outcomes[0]
    return dataclasses.replace(
        result,
        wins=(int((outcomes > 0).sum()), int((outcomes < 0).sum())),
        draws=int((outcomes == 0).sum()),
        win_share=win_share(outcomes[: result.starts * per_start], per_start),
    )


def win_share(outcomes: Numbers, per_start: int) -> Estimate | None:
    """Estimate the share of wins, where each start has `per_start` episodes. Return None if all episodes failed."""
    starts = np.arange(len(outcomes)) // per_start
    is_sound = np.isfinite(outcomes)
    wins, games = np.bincount(starts, outcomes > 0), np.bincount(starts, is_sound)
    return clustered_share(wins[games > 0].tolist(), games[games > 0].tolist()) if is_sound.any() else None


def role_results(spec: Spec, tested: Contestant, played: Played, par: Played | None) -> dict[str, SeatResult]:
    seats = {role: [seat for seat, its in enumerate(spec.roles) if its == role] for role in spec.role_names}
    return {role: seat_result(spec, tested, played, par, own) for role, own in seats.items()}


def seat_result(spec: Spec, tested: Contestant, played: Played, par: Played | None, seats: Sequence[int]) -> SeatResult:
    role = spec.roles[seats[0]] if spec.roles else None
    teams = sorted({spec.teams[seat] for seat in seats})

    def figures(results: Played, *, is_in_all: bool) -> tuple[Numbers, Numbers]:
        """Return the seats' returns and their teams' outcomes, in all episodes or only where their team was tested."""
        views = {team: results.seen_by(team) if is_in_all else results.of_teams([team]) for team in teams}
        returns = np.concatenate([views[spec.teams[seat]].returns[0, :, seat] for seat in seats])
        outcomes = [view.outcomes[0] if spec.is_contest else view.own[0] for view in views.values()]
        return returns, np.concatenate(outcomes)

    returns, outcomes = figures(played, is_in_all=not set(teams) & set(teams_of(spec, tested)))
    result = SeatResult(role, isinstance(tested, str) or role not in tested.stand_ins, len(outcomes), _mean(returns))
    if spec.is_contest:
        wins, draws, losses = (int((outcomes == outcome).sum()) for outcome in (1, 0, -1))
        result = dataclasses.replace(result, wins=wins, draws=draws, losses=losses)
    if par is None:
        return result
    returns, outcomes = figures(par, is_in_all=True)
    wins_share = _mean(np.where(np.isnan(outcomes), np.nan, outcomes > 0)) if spec.is_contest else None
    return dataclasses.replace(result, par=_mean(returns), par_wins=wins_share)


def _mean(values: Numbers) -> float | None:
    return float(np.nanmean(values)) if np.isfinite(values).any() else None
