"""A task at work on an evaluator."""

import functools
import statistics
from collections.abc import Callable

import numpy as np

from evoarena.errors import InputError
from evoarena.evaluators.base import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.optimizers import Optimizer
from evoarena.runs.task import Measures, Scores, Task


def _measure(task: Callable[[], Task], epoch: int, genomes: Callable[[], Floats]) -> Measures:
    return task().measure(genomes(), epoch)


def _validate(task: Callable[[], Task], genome: Floats, part: int) -> dict[str, float]:
    return task().validate(genome, part)


def _cause(scores: Scores, optimizer: Optimizer) -> str:
    if not np.isfinite(optimizer.ask()).all():
        return "the weights are not finite; lower sigma or learning_rate"
    failed = [name for name, values in scores.skills.items() if not np.isfinite(values).any()]
    return scores.notice or f"no {' or '.join(failed) or 'fitness'} was finite"


class Scorer:
    def __init__(self, task: Task, evaluator: Evaluator) -> None:
        self.task, self.evaluator, self.hosted = task, evaluator, evaluator.host(task)

    def score(self, optimizer: Optimizer) -> Scores:
        members = optimizer.population_size
        batches = optimizer._batches(self.task.groups(members) or self.evaluator.shares(members))
        values, notices = zip(
            *self.evaluator.map(functools.partial(_measure, self.hosted, optimizer.epoch), batches), strict=True
        )
        measures = Measures(np.concatenate(values, axis=1), next(filter(None, notices), ""))
        scores = self.task.score(measures, optimizer.epoch)
        if not np.isfinite(scores.fitness).any():
            raise InputError(f"every member failed in epoch {optimizer.epoch + 1}: {_cause(scores, optimizer)}")
        return scores

    def validate(self, genome: Floats) -> dict[str, float]:
        parts = self.evaluator.map(functools.partial(_validate, self.hosted, genome), range(self.task.validation_parts))
        return {name: statistics.fmean(part[name] for part in parts) for name in parts[0]}
