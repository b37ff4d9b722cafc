"""When to tell the user what seems to keep a run from learning."""

import numpy as np

from evoarena.errors import Notify
from evoarena.evaluators.base import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.runs.task import Scores, Task

_LEAST_EPOCHS = 3
_EARLY_EPOCHS, _EARLY_SECONDS = 20, 20.0


class Hints:
    """Looks once early on, so that nobody waits an hour in vain, and again at the end. Each hint is said once."""

    def __init__(self, task: Task, evaluator: Evaluator, notify: Notify) -> None:
        self._task, self._evaluator, self._notify = task, evaluator, notify
        self._epochs, self._has_differed, self._has_looked, self._said = 0, False, False, set[str]()

    def watch(self, scores: Scores, champion: Floats, seconds: float) -> None:
        self._epochs += 1
        fitness = scores.fitness
        self._has_differed |= bool(np.ptp(fitness[np.isfinite(fitness)]))
        if not self._has_looked and self._epochs >= _EARLY_EPOCHS and seconds > _EARLY_SECONDS:
            self._has_looked = True
            self.give(champion)

    def give(self, champion: Floats) -> list[str]:
        if self._epochs < _LEAST_EPOCHS:
            return []
        hints = self._task.diagnose(champion, self._evaluator)
        if hints and not self._has_differed:
            hints.append(
                "All members score alike, so there is nothing to select. Reward progress towards the goal as well, "
                "or start some episodes near it."
            )
        for hint in hints:
            if hint not in self._said:
                self._said.add(hint)
                self._notify(f"Hint: {hint}")
        return hints
