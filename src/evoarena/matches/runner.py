"""`Runner`: playing a game's rounds on the workers of an evaluator."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.evaluators.choosing import open_evaluator
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import Game
from evoarena.games.loading import change_notice
from evoarena.games.rounds import Contestant, Played, Round, episode_seeds, teams_of
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.matches.checking import check_once
from evoarena.matches.playing import play
from evoarena.matches.traces import Trace, traces


def _in_game(work: Callable[..., Any], game: Callable[[], Game], arguments: Sequence[Any]) -> Any:
    return work(game(), *arguments)


def usual_opponent(who: Contestant) -> Contestant:
    """Return the default opponent: the agent's stand-ins if it has any, and otherwise random play."""
    stand_ins = set(who.stand_ins.values()) if isinstance(who, Agent) else set()
    return RANDOM if not stand_ins else stand_ins.pop() if len(stand_ins) == 1 else who


class Runner:
    def __init__(self, game: Game, evaluator: Evaluator) -> None:
        self.game = game
        self.evaluator = evaluator
        self._sent = evaluator.broadcast(game)

    def each(self, work: Callable[..., Any], jobs: Sequence[Sequence[Any]]) -> list[Any]:
        """`work(game, *job)` for each job, on the workers."""
        return self.evaluator.map(functools.partial(_in_game, work, self._sent), jobs)

    def play(self, who: Contestant, episodes: Round, genomes: Floats | None = None) -> Played:
        """Do `playing.play` on the workers. They split the episodes, or the genomes if there are few episodes."""
        shares = self.evaluator.shares(-(-len(episodes) // WIDTH))
        if genomes is not None and len(shares) == 1:
            parts = [genomes[share] for share in self.evaluator.shares(len(genomes))]
            return Played.joined(self.each(play, [(who, part, episodes) for part in parts]), axis=0)
        rounds = [episodes[share.start * WIDTH : share.stop * WIDTH] for share in shares]
        return Played.joined(self.each(play, [(who, genomes, part) for part in rounds]))

    def traces(self, who: Contestant, episodes: Round) -> list[Trace]:
        found: list[Trace] = self.each(traces, [(who, episodes)])[0]
        return found

    def fresh_round(
        self,
        who: Contestant,
        seed: int,
        purpose: str,
        count: int,
        opponent: Contestant | None = None,
        noise: float = 0.0,
    ) -> Round:
        """Make episodes in which the contestant takes each of its teams in turn, and `opponent` takes the others."""
        opponents = [opponent or usual_opponent(who)] * (self.game.spec.team_count - 1)
        return Round.of(episode_seeds(seed, purpose, count), opponents, noise, teams_of(self.game.spec, who))

    def repeats(self, who: Contestant, episodes: Round, played: Played) -> bool:
        """Whether every start gave the very same games, as it does for fixed players in a game without chance."""
        per_start = len(np.unique(episodes.teams))
        results = np.column_stack([played.returns[0], played.steps[0]])
        if len(results) < 2 * per_start or not np.array_equal(results[per_start:], results[:-per_start]):
            return False
        starts = min(len(results) // per_start, WIDTH)
        trajectories = [
            (one.senses.tobytes(), one.actions.tobytes()) for one in self.traces(who, episodes[: starts * per_start])
        ]
        return trajectories == trajectories[: len(trajectories) // starts] * starts


def prepare(game: Game, evaluator: Evaluator, notify: Notify, agent: Contestant | None = None) -> None:
    """Load and check a game. An agent must fit it, and the user is told if it was trained under other rules."""
    game.load(evaluator, notify)
    check_once(game, evaluator, notify)
    if isinstance(agent, Agent):
        game.check_fits(agent)
        if notice := change_notice(game, agent):
            notify(notice)


@contextlib.contextmanager
def running(game: Game, agent: Contestant, workers: int | None, notify: Notify) -> Iterator[Runner]:
    with open_evaluator(workers, None, in_processes=game.needs_processes) as evaluator:
        prepare(game, evaluator, notify, agent)
        yield Runner(game, evaluator)
