"""A task at work on an evaluator."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evoarena.evaluators.evaluator import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Measures, Scores, Task

_REDRAWS = 8


def _measure(task: Callable[[], Task], conditions: Any, genomes: Callable[[], Floats]) -> Measures:
    return task().measure(genomes(), conditions)


class Scorer:
    def __init__(self, task: Task, evaluator: Evaluator) -> None:
        self._task = task
        self._evaluator = evaluator
        self._sent = evaluator.broadcast(task)

    def score(self, batches: Sequence[Callable[[], Floats]], epoch: int, best: Floats) -> Scores:
        """Each batch gives the genomes of one of the `shares`."""
        conditions, remarks = self._task.conditions(epoch, best), dict[str, str]()
        for redraws_left in range(_REDRAWS, -1, -1):
            parts = self._evaluator.map(functools.partial(_measure, self._sent, conditions), batches)
            notice = next((part.notice for part in parts if part.notice), "")
            measures = Measures(np.concatenate([part.values for part in parts], axis=1), notice)
            remarks |= {topic: remark for part in parts for topic, remark in part.remarks.items()}
            if not redraws_left or (conditions := self._task.redrawn(conditions, measures)) is None:
                break
            remarks["failed"] = f"An episode that fails for every member is drawn again: {notice}."
        return dataclasses.replace(self._task.score(measures, epoch), remarks=remarks)

    def shares(self, members: int) -> list[slice]:
        return self._task.groups(members, getattr(self._evaluator, "workers", None)) or self._evaluator.shares(members)
