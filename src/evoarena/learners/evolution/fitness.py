"""A game as a plain function from genomes to fitness, for other libraries' optimizers."""

import contextlib
import functools
import weakref
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.loading import GameSource, load_game
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.evolving import recipe_of
from evoarena.learners.evolution.scoring import Scorer
from evoarena.matches.runner import prepare


class Fitness:
    """A fitness function: call it with a batch of genomes, one in each row, to get the fitness of each.

    Higher is better, and NaN is a failure. Each call is an epoch: all its genomes play the same fresh episodes. With
    one team, a fitness is the mean return. With several, the best genomes of earlier calls are the opponents, and
    fitness compares only within a batch, as it does for "kart".

    `game` and `settings` are as for `train`. Call `close`, or use a `with` block, to end the workers.
    """

    def __init__(
        self,
        game: GameSource,
        *,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        workers: int | None = None,
        notify: Notify = log,
    ) -> None:
        loaded = load_game(game, notify)
        asked = {"seed": seed, **(settings or {})}
        with contextlib.ExitStack() as cleanup:
            evaluator = cleanup.enter_context(open_evaluator(workers, None, in_processes=loaded.needs_processes))
            loaded.configure({**loaded.preset, **asked}, None)
            prepare(loaded, evaluator, notify)
            recipe = recipe_of(loaded, evaluator)
            presets = recipe.presets(asked)
            preset = str(asked.get("preset", next(iter(presets))))
            self._settings = recipe.settings_model.parse({"preset": preset, **presets.get(preset, {}), **asked})
            self._task = recipe.task(self._settings, None)
            self._scorer = Scorer(self._task, evaluator)
            self._closing = weakref.finalize(self, cleanup.pop_all().close)
        self.network = self._task.network
        self._epoch = 0
        self._best = self.start()

    def start(self, rng: np.random.Generator | None = None) -> Floats:
        """Give a random genome to begin from."""
        return np.array(self._task.search.start(rng or seeds.stream(self._settings.seed, "start", 0)), np.float32)

    def __call__(self, genomes: ArrayLike) -> NDArray[np.float64]:
        batch = np.array(genomes, np.float32)
        if batch.ndim != 2 or not len(batch) or batch.shape[1] != len(self._best):
            raise InputError(f"expected rows of {len(self._best)} genes, and got an array of shape {batch.shape}")
        shares = [functools.partial(np.asarray, batch[share]) for share in self._scorer.shares(len(batch))]
        fitness = self._scorer.score(shares, self._epoch, self._best).fitness
        self._epoch += 1
        if np.isfinite(fitness).any():
            self._best = batch[np.where(np.isfinite(fitness), fitness, -np.inf).argmax()]
        self._task.advance(self._epoch, self._best)
        return fitness

    def agent(self, genome: ArrayLike) -> Agent:
        """Make an agent from a genome, to save, evaluate, play or export."""
        return self._task.agent(
            self._task.search.decode(np.array(genome, np.float32)), {"settings": self._settings.plain()}
        )

    def close(self) -> None:
        """End the workers."""
        self._closing()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
