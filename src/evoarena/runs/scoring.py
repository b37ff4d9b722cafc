"""A task at work on an evaluator."""

import functools
import statistics
from collections.abc import Callable

import numpy as np

from evoarena.evaluators.base import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.optimizers import Optimizer
from evoarena.runs.task import Measures, Scores, Task


def _measure(task: Callable[[], Task], epoch: int, genomes: Callable[[], Floats]) -> Measures:
    return task().measure(genomes(), epoch)


def _validate(task: Callable[[], Task], genome: Floats, part: int) -> dict[str, float]:
    return task().validate(genome, part)


class Scorer:
    def __init__(self, task: Task, evaluator: Evaluator) -> None:
        self.task, self.evaluator, self.hosted = task, evaluator, evaluator.host(task)

    def score(self, optimizer: Optimizer) -> Scores:
        members = optimizer.population_size
        batches = optimizer._batches(self.task.groups(members) or self.evaluator.shares(members))
        values, notices = zip(
            *self.evaluator.map(functools.partial(_measure, self.hosted, optimizer.epoch), batches), strict=True
        )
        return self.task.score(
            Measures(np.concatenate(values, axis=1), next(filter(None, notices), "")), optimizer.epoch
        )

    def validate(self, genome: Floats) -> dict[str, float]:
        parts = self.evaluator.map(functools.partial(_validate, self.hosted, genome), range(self.task.validation_parts))
        return {name: statistics.fmean(part[name] for part in parts) for name in parts[0]}
