"""A task at work on an evaluator."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evoarena.errors import InputError
from evoarena.evaluators.base import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.optimizers import Optimizer
from evoarena.runs.task import Measures, Scores, Task


def _measure(task: Callable[[], Task], conditions: Any, genomes: Callable[[], Floats]) -> Measures:
    return task().measure(genomes(), conditions)


def _validate(task: Callable[[], Task], genome: Floats, part: Any) -> dict[str, float]:
    return task().validate(genome, part)


def _cause(scores: Scores, optimizer: Optimizer) -> str:
    if not np.isfinite(optimizer.ask()).all():
        return "the weights are not finite; lower sigma or learning_rate"
    failed = [name for name, values in scores.skills.items() if not np.isfinite(values).any()]
    return scores.notice or f"no {' or '.join(failed) or 'fitness'} was finite"


class Scorer:
    def __init__(self, task: Task, evaluator: Evaluator) -> None:
        self.task, self.evaluator, self._sent = task, evaluator, evaluator.broadcast(task)

    def measure(self, batches: Sequence[Callable[[], Floats]], epoch: int, best: Floats) -> Scores:
        conditions, attempts = self.task.conditions(epoch, best), itertools.count()
        while True:
            work = functools.partial(_measure, self._sent, conditions)
            values, notices = zip(*self.evaluator.map(work, batches), strict=True)
            measures = Measures(np.concatenate(values, axis=1), next(filter(None, notices), ""))
            if (conditions := self.task.redrawn(conditions, measures, next(attempts))) is None:
                return self.task.score(measures, epoch)

    def shares(self, members: int) -> list[slice]:
        return self.task.groups(members) or self.evaluator.shares(members)

    def score(self, optimizer: Optimizer) -> Scores:
        """Raises InputError if no member has a finite fitness."""
        scores = self.measure(
            optimizer._batches(self.shares(optimizer.population_size)), optimizer.epoch, optimizer.best
        )
        if not np.isfinite(scores.fitness).any():
            raise InputError(f"every member failed in epoch {optimizer.epoch + 1}: {_cause(scores, optimizer)}")
        return scores

    def validate(self, genome: Floats) -> dict[str, float]:
        work = functools.partial(_validate, self._sent, genome)
        return self.task.summarise(self.evaluator.map(work, self.task.validations()))
