"""Evolution as a learner: ask an optimizer for a population, score it on a task, and tell."""

import math
from typing import Any

import numpy as np

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import Game
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.game_task import game_recipe
from evoarena.learners.evolution.optimizing import new_optimizer, settings_for
from evoarena.learners.evolution.scoring import Scorer
from evoarena.learners.evolution.task import Recipe, Scores, Task
from evoarena.optimizers import Optimizer
from evoarena.runs.learner import Learner, Lesson
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.forms import arrays_like, validated
from evoarena.runs.training import RunOptions, RunPlan

_ALL_ALIKE = (
    "All members score alike, so there is nothing to select. Reward progress towards the goal as well, or start some "
    "episodes near it."
)


class Evolution(Learner):
    def __init__(self, task: Task, optimizer: Optimizer, evaluator: Evaluator) -> None:
        self.judge = task.judge
        self.workload = task.workload
        self.remedies = task.remedies
        self.simulated_seconds = task.simulated_seconds
        self._task = task
        self._optimizer = optimizer
        self._scorer = Scorer(task, evaluator)
        self._scores: Scores | None = None
        self._has_differed = False
        self._said: set[str] = set()
        self._notify: Notify = log

    @property
    def epoch(self) -> int:
        return self._optimizer.epoch

    @property
    def best(self) -> Floats:
        return self._task.search.decode(self._optimizer.best)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return self._task.agent(genome, about)

    def begin(self, folder: RunFolder[Any]) -> None:
        self._notify = folder.notify
        self._task.begin(folder)

    def play(self) -> Scores:
        """Raises InputError if no member has a finite fitness."""
        optimizer = self._optimizer
        batches = optimizer._batches(self._scorer.shares(optimizer.population_size))
        scores = self._scorer.score(batches, optimizer.epoch, optimizer.best)
        if not np.isfinite(scores.fitness).any():
            raise InputError(f"every member failed in epoch {optimizer.epoch + 1}: {_cause(scores, optimizer)}")
        return scores

    def learn(self, experience: Scores) -> Lesson:
        optimizer = self._optimizer
        self._scores = scores = experience
        spread = {"diversity": optimizer.diversity, "sigma": optimizer.sigma}
        optimizer.tell(scores.parts)
        self._task.advance(optimizer.epoch, optimizer.best)
        is_finite = np.isfinite(scores.fitness)
        self._has_differed |= bool(np.ptp(scores.fitness[is_finite]))
        for topic in scores.remarks.keys() - self._said:
            self._said.add(topic)
            self._notify(f"Epoch {optimizer.epoch}: {scores.remarks[topic]}")
        if non_finite := int((~is_finite).sum()):
            why = f": {scores.notice}" if scores.notice else ""
            self._notify(f"Epoch {optimizer.epoch}: {non_finite} members had no finite fitness, and rank last{why}.")
        return Lesson(scores.agent_steps, {**_summary(scores), "non_finite": non_finite, **spread, **scores.notes})

    def state(self) -> dict[str, Any]:
        scores = {"fitness": self._scores.fitness, **self._scores.skills} if self._scores else {}
        return {"optimizer": self._optimizer.state(), "scores": scores, "task": self._task.state()}

    def restore(self, checkpoint: dict[str, Any]) -> None:
        restore_optimizer(self._optimizer, checkpoint)
        self._task.restore(checkpoint.get("task"))

    def digest(self) -> str:
        return self._optimizer.digest()

    def hints(self) -> list[str]:
        return [] if self._has_differed else [_ALL_ALIKE]


def restore_optimizer(optimizer: Optimizer, checkpoint: dict[str, Any]) -> None:
    """Raises InputError unless the checkpoint fits the optimizer."""
    validated(arrays_like(optimizer.state()), checkpoint.get("optimizer"), "its optimizer")
    optimizer.restore(checkpoint["optimizer"])
    if optimizer.epoch != checkpoint["epoch"]:
        raise InputError(f"has the optimizer of epoch {optimizer.epoch}")


def recipe_of(game: Game, evaluator: Evaluator) -> Recipe:
    """A world's own way of being evolved, or else the one for any game."""
    if game.world not in registry.RECIPES:
        return game_recipe(game, evaluator)
    recipe: Recipe = registry.load(registry.RECIPES[game.world])(game)
    return recipe


def plan_game_evolution(game: Game, options: RunOptions, evaluator: Evaluator) -> RunPlan:
    return plan_evolution(game.world, recipe_of(game, evaluator), options, game.fingerprint)


def plan_evolution(world: str, recipe: Recipe, options: RunOptions, fingerprint: str | None = None) -> RunPlan:
    def new_learner(folder: RunFolder[Any], evaluator: Evaluator) -> Evolution:
        task = recipe.task(folder.settings, None if folder.is_replacing else folder.path)
        task.choose_start(folder, evaluator)
        return Evolution(task, new_optimizer(options.optimizer, folder.settings, task.search), evaluator)

    asked = settings_for(options.optimizer, options.asked(recipe.settings_model))
    asked.pop("learner", None)  # a run that names none is evolution's
    return RunPlan(
        world=world,
        settings_model=recipe.settings_model,
        presets=recipe.presets(asked),
        asked=asked,
        new_learner=new_learner,
        fingerprint=fingerprint,
    )


def _cause(scores: Scores, optimizer: Optimizer) -> str:
    if not np.isfinite(optimizer.ask()).all():
        return "the weights are not finite; lower sigma or learning_rate"
    failed = [name for name, values in scores.skills.items() if not np.isfinite(values).any()]
    return scores.notice or f"no {' or '.join(failed) or 'fitness'} was finite"


def _summary(scores: Scores) -> dict[str, float]:
    row: dict[str, float] = {}
    for name, values in {"fitness": scores.fitness, **scores.skills}.items():
        finite = values[np.isfinite(values)]
        figures = (finite.max(), finite.mean(), finite.min()) if len(finite) else (math.nan,) * 3
        row |= {f"{name}_{label}": float(x) for label, x in zip(("best", "mean", "worst"), figures, strict=True)}
    return row
