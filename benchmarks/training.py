"""Training on one worker for a budget of CPU time or of steps, so that a busy machine changes a result little."""

import tempfile
import threading

import psutil

import evoarena
from evoarena.settings import parse_assignments


def cpu_seconds() -> float:
    """Of this process and its workers."""
    return sum(sum(each.cpu_times()[:2]) for each in [psutil.Process(), *psutil.Process().children(recursive=True)])


def trained_for(game, seed: int, budgets, assignments=(), *, in_steps: bool = False):
    """Gives the result of one run from cold at each of some rising budgets, none of which it passes by much.

    Time counts from the end of the first epoch, which leaves compiling out. A budget of steps is never passed.
    """
    spent, settings = 0.0, parse_assignments(assignments)
    with tempfile.TemporaryDirectory() as run:
        for budget in budgets:
            stop, marks = threading.Event(), []

            def watch(progress, budget=budget, spent=spent, stop=stop, marks=marks) -> None:
                marks.append(progress.row["agent_steps"] if in_steps else cpu_seconds())
                longest = max(later - earlier for earlier, later in zip(marks, [*marks[1:], marks[-1]], strict=True))
                if (marks[-1] if in_steps else spent + marks[-1] - marks[0]) + longest > budget:
                    stop.set()

            options = {"run": run, "seed": seed, "settings": settings, "workers": 1}
            result = evoarena.train(game, duration="1d", on_epoch=watch, stop=stop, **options)
            spent += marks[-1] - marks[0]
            yield result
