"""A game at work on an evaluator."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.evaluators.base import Evaluator
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.base import Game
from evoarena.games.rounds import Opponent, Played, Round, episode_seeds
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import WIDTH, Floats


def _call(game: Callable[[], Game], method: str, arguments: Sequence[Any], job: Any) -> Any:
    return getattr(game(), method)(*arguments, job)


def _play(game: Callable[[], Game], agent: Agent, episodes: Round, genomes: Floats) -> Played:
    return game().play(agent, genomes, episodes)


class Runner:
    def __init__(self, game: Game, evaluator: Evaluator) -> None:
        self.game, self.evaluator, self._sent = game, evaluator, evaluator.broadcast(game)

    def each(self, method: str, *arguments: Any, jobs: Sequence[Any]) -> list[Any]:
        """`game.method(*arguments, job)` for each job, on the workers."""
        return self.evaluator.map(functools.partial(_call, self._sent, method, arguments), jobs)

    def play(self, who: Opponent, episodes: Round, genomes: Floats | None = None) -> Played:
        """An agent, with each of some genomes or with its own; or a scripted player."""
        shares = self.evaluator.shares(-(-len(episodes) // WIDTH))
        if isinstance(who, Agent) and genomes is not None and len(shares) == 1:
            parts = [genomes[share] for share in self.evaluator.shares(len(genomes))]
            return Played.joined(self.evaluator.map(functools.partial(_play, self._sent, who, episodes), parts), 0)
        jobs = [episodes[share.start * WIDTH : share.stop * WIDTH] for share in shares]
        if isinstance(who, Agent):
            return Played.joined(self.each("play", who, who.genome[None] if genomes is None else genomes, jobs=jobs))
        return Played.joined(self.each("play_script", who, jobs=jobs))

    def fresh_round(self, seed: int, purpose: str, count: int, opponent: Opponent = RANDOM) -> Round:
        """With that opponent in every other seat, if the game has any."""
        return Round.of(episode_seeds(seed, purpose, count), [opponent] * (self.game.spec.players - 1))


@contextlib.contextmanager
def running(game: Game, workers: int | None, notify: Notify) -> Iterator[Runner]:
    with open_evaluator(workers, None, in_processes=game.needs_processes) as evaluator:
        game.prepare(evaluator, {}, notify)
        yield Runner(game, evaluator)
