"""When to tell the user what seems to keep a run from learning."""

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.evaluators.evaluator import Evaluator
from evoarena.runs.learner import Learner

_LEAST_EPOCHS = 3
_EARLY_EPOCHS, _EARLY_SECONDS = 20, 20.0


class Hints:
    """Looks once early on, so that nobody waits an hour in vain, and again at the end. Each hint is said once."""

    def __init__(self, learner: Learner, evaluator: Evaluator, notify: Notify) -> None:
        self._learner = learner
        self._evaluator = evaluator
        self._notify = notify
        self._epochs = 0
        self._has_looked = False
        self._said: set[str] = set()

    def watch(self, champion: Agent, seconds: float) -> None:
        self._epochs += 1
        if not self._has_looked and self._epochs >= _EARLY_EPOCHS and seconds > _EARLY_SECONDS:
            self._has_looked = True
            self.give(champion)

    def give(self, champion: Agent) -> list[str]:
        if self._epochs < _LEAST_EPOCHS:
            return []
        if hints := self._learner.judge.diagnose(champion, self._evaluator):
            hints += self._learner.hints()
        for hint in hints:
            if hint not in self._said:
                self._said.add(hint)
                self._notify(f"Hint: {hint}")
        return hints
