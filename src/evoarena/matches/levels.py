"""A roster's levels, and measuring them on fresh episodes."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.games.rounds import Contestant, Played, teams_of
from evoarena.games.spec import RANDOM
from evoarena.intervals import Estimate, mean_estimate
from evoarena.matches.evaluation import SeatResult, role_results, seat_result, win_share
from evoarena.matches.ladder import NOISE, start_returns
from evoarena.matches.ratings import rating_from
from evoarena.matches.runner import Runner


@dataclass(frozen=True)
class Level:
    """One level of a roster.

    `epoch` is the epoch that the agent comes from; for a blend of two agents, it lies between theirs. `think` is the
    number of positions that the agent searches, and `strength` is the setting of its dial.

    Where agents can play each other for a win, a level has an Elo `rating`, on which random play has 0, and `wins`, its
    share of wins against the level below. In other games it has a `mean_return`. Against stand-ins in a game without
    rewards, `mean_return` holds the mean points: 1 for a win and ½ for a draw.

    `seats` and `roles` are as in `EvalResult`. For a level with a `rating`, the opponent is the level below, or random
    play for the first level. For a level with a `mean_return`, the opponent is the champion with any stand-ins.
    """

    file: Path
    epoch: float
    mean_return: Estimate | None = None
    rating: float | None = None
    wins: Estimate | None = None
    seats: list[SeatResult] = field(default_factory=list)
    roles: dict[str, SeatResult] = field(default_factory=dict)
    think: int = 0
    strength: float = 1.0


class Measured(NamedTuple):
    """A roster's agents and their measurements.

    `steps` has each level's gain over the one below, in Elo or in return. Below the first level is random play. `alike`
    has the indices of the levels that are not clearly better than the one below.
    """

    agents: list[Agent]
    levels: list[Level]
    episodes: int
    steps: list[float]
    alike: list[int]

    @property
    def unevenness(self) -> float:
        """The largest step between two levels, as a multiple of the smallest."""
        between = self.steps[1:]
        return max(between) / min(between) if min(between) > 0 else np.inf


def measure(runner: Runner, agents: Sequence[Agent], files: Sequence[Path], episodes: int, seed: int) -> Measured:
    """Measure each agent as a level. `agents` go from the easiest to the champion, each with its epoch in `about`."""
    spec = runner.game.spec
    champion = agents[-1]
    per_start = len(teams_of(spec, champion))
    is_contest = spec.is_contest and per_start > 1
    purpose = f"roster {episodes}"
    common = runner.fresh_round(champion, seed, purpose, episodes, champion, NOISE)
    below: Played | None = None if is_contest else runner.play(RANDOM, common)
    common_par = runner.play(champion, common) if spec.team_count > 1 and not is_contest else None
    levels = []
    steps = []
    alike = []
    rivals: list[Contestant] = [RANDOM, *agents]
    for number, (file, agent, rival) in enumerate(zip(files, agents, rivals, strict=False)):
        fresh = runner.fresh_round(champion, seed, purpose, episodes, rival) if is_contest else common
        played = runner.play(agent, fresh)
        par = runner.play(rival, fresh) if is_contest else common_par
        seats = [seat_result(spec, agent, played, par, [seat]) for seat in range(spec.players)]
        level = Level(file, agent.about["epoch"], seats=seats, roles=role_results(spec, agent, played, par))
        level = dataclasses.replace(level, think=agent.positions, strength=agent.strength)
        if below is None:
            duels = np.nan_to_num(played.duels[0], nan=-1)
            gain = mean_estimate(duels.reshape(episodes // per_start, -1).mean(axis=1).tolist())
            steps.append(rating_from([(0.0, (gain.value + 1) / 2)], episodes))
            wins = win_share(duels.ravel(), per_start * duels.shape[1]) if number else None
            levels.append(dataclasses.replace(level, rating=sum(steps), wins=wins))
            is_better = gain.low > 0
        else:
            lower, upper = (mean_estimate(start_returns(one, per_start)[0].tolist()) for one in (below, played))
            steps.append(upper.value - lower.value)
            levels.append(dataclasses.replace(level, mean_return=upper))
            below = played
            is_better = lower.high < upper.low
        alike += [] if is_better else [number]
    return Measured(list(agents), levels, episodes, steps, alike)


def shortfall(measured: Measured) -> str:
    pairs = ", or ".join(f"{level} from {level + 1}" for level in measured.alike if level)
    return pairs and f"The levels are written, but it is hard to tell {pairs}. Train longer, or ask for fewer."
