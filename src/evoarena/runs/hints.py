"""When to tell the user what seems to keep a run from learning."""

import bisect

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.evaluators.evaluator import Evaluator
from evoarena.runs.learner import Learner

_LEAST_EPOCHS = 3
_EARLY_EPOCHS = 20
_EARLY_SECONDS = 20.0
_PLATEAU_SECONDS = 45.0
_PLATEAU_GAIN = 0.1


class Hints:
    """Looks for problems once early in a run, so that nobody waits an hour in vain, and again at the end.

    Each hint is said once. A run is on a plateau if the last two thirds of its time brought under a tenth of the
    champion's gain in score.
    """

    def __init__(self, learner: Learner, evaluator: Evaluator, notify: Notify) -> None:
        self._learner = learner
        self._evaluator = evaluator
        self._notify = notify
        self._epochs = 0
        self._has_looked = False
        self._said: set[str] = set()
        self._scores: list[tuple[float, float]] = []  # the seconds and the champion's score, whenever that changed
        self._seconds = 0.0

    def watch(self, champion: Agent, score: float, seconds: float) -> None:
        self._epochs += 1
        self._seconds = seconds
        if not self._scores or score != self._scores[-1][1]:
            self._scores.append((seconds, score))
        if not self._has_looked and self._epochs >= _EARLY_EPOCHS and seconds > _EARLY_SECONDS:
            self._has_looked = True
            self.give(champion)
        self._say(self._plateau())

    def give(self, champion: Agent) -> list[str]:
        if self._epochs < _LEAST_EPOCHS:
            return []
        if hints := self._learner.judge.diagnose(champion, self._evaluator):
            hints += self._learner.hints()
        hints += self._plateau()
        self._say(hints)
        return hints

    def _plateau(self) -> list[str]:
        if self._seconds < _PLATEAU_SECONDS or self._epochs < _EARLY_EPOCHS or not self._learner.remedies:
            return []
        then = self._scores[max(bisect.bisect(self._scores, (self._seconds / 3,)) - 1, 0)][1]
        first, now = self._scores[0][1], self._scores[-1][1]
        if now - then > _PLATEAU_GAIN * abs(now - first):
            return []
        advice = f"Unless it is near the best that there is, try {self._learner.remedies}."
        return [f"The champion's score has hardly risen in the last two thirds of the time. {advice}"]

    def _say(self, hints: list[str]) -> None:
        for hint in hints:
            if hint not in self._said:
                self._said.add(hint)
                self._notify(f"Hint: {hint}")
