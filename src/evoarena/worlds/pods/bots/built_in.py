"""The built-in bots. They see only what the contest's protocol would tell them."""

import functools
import gc
import math
import os
import time
from collections.abc import Callable

import numpy as np

from evoarena import seeds
from evoarena.errors import InputError, suggestion
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.bots.genetic_planner import GeneticPlanner
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.bots.one_pod import ONE_POD_BOTS, OnePodBot
from evoarena.worlds.pods.bots.planning import Path, Planner, facing_goals
from evoarena.worlds.pods.bots.team_planner import TeamPlanner
from evoarena.worlds.pods.bots.tracker import Tracker
from evoarena.worlds.pods.sim.leagues import GOLD, LEGEND
from evoarena.worlds.pods.sim.protocol import Move, Sighting
from evoarena.worlds.pods.sim.race import Race, course_of
from evoarena.worlds.pods.sim.records import Course, Pods, new_commands
from evoarena.worlds.pods.sim.rule_numbers import MAX_THRUST
from evoarena.worlds.pods.team.teams import CHAMPION, POLICY, SearchSettings, load_team


class _HeuristicPlanner:
    def __init__(self, course: Course, *_: object) -> None:
        self._course = course
        self._commands = new_commands()

    def choose(self, pods: Pods, turn: int, asked_at: float) -> list[Move]:
        follow_heuristic(facing_goals(pods, turn), 0, self._course, HeuristicParameters(), self._commands)
        return [Move(*command) for command in self._commands[:2].tolist()]

    def paths(self) -> list[Path]:
        return [[], []]


def _team_planner(name: str, course: Course, _: Pods, effort: Effort, rng: np.random.Generator) -> TeamPlanner:
    """The planner for a trained team. Only the champion searches."""
    team = load_team(name, LEGEND if course.max_thrust == MAX_THRUST else GOLD)
    return TeamPlanner(team, SearchSettings() if name == CHAMPION else None, course, effort, rng)


PLANNERS: dict[str, Callable[[Course, Pods, Effort, np.random.Generator], Planner]] = {
    "heuristic": _HeuristicPlanner,
    "genetic": GeneticPlanner,
    **{name: functools.partial(_team_planner, name) for name in (POLICY, CHAMPION)},
}


class Bot:
    """A bot for one game on the map and under the rules of `race`.

    `name` is "heuristic", "genetic", "policy" or "champion", or the run folder or agent file of a trained team.
    """

    def __init__(self, name: str, race: Race, effort: Effort | None = None, *, seed: int = 0) -> None:
        if name not in PLANNERS and not is_agent(name):
            raise InputError(f"unknown bot '{name}'{suggestion(name, PLANNERS)}")
        if race.league.pods == 1:
            raise InputError(f"'{name}' flies two pods, and the {race.league.name} league has one")
        course = course_of(race)
        self._tracker = Tracker(course)
        planner = PLANNERS.get(name) or functools.partial(_team_planner, name)
        self._planner: Planner = planner(course, self._tracker.pods, effort or Effort(), seeds.stream(seed, "bot"))

    def answer(self, sighting: Sighting, *, hurried: bool = False) -> list[str]:
        """The bot's two moves, given this turn's `Race.observe`. Call this on every turn. `hurried` cuts the search."""
        asked_at = -math.inf if hurried else time.perf_counter()
        self.see(sighting)
        moves = self._planner.choose(self._tracker.pods, self._tracker.turn, asked_at)
        self._tracker.played(moves)
        return [str(move) for move in moves]

    def see(self, sighting: Sighting) -> None:
        """Follow a turn without answering. Then call `played` with the moves that the bot's pods made."""
        if np.shape(sighting) != (4, 6):
            raise InputError(f"expected four pods of six numbers, and got an array of shape {np.shape(sighting)}")
        self._tracker.see(sighting)

    def played(self, moves: list[str]) -> None:
        """Tell the bot that its pods made these two moves, in place of any that it answered."""
        if len(moves) != 2:
            raise InputError(f"expected the moves of its two pods, and got {len(moves)}")
        self._tracker.played([Move.parse(move) for move in moves])

    def plans(self) -> list[Path]:
        """For each of the bot's pods, the [x, y] that the bot expects it to reach in each of the coming turns."""
        return self._planner.paths()


def is_agent(name: str) -> bool:
    """Whether `name` is a run folder or an agent file. A command that ends in .json is not, since it is no file."""
    is_file = os.fspath(name).lower().endswith(".json") and os.path.isfile(name)  # noqa: PTH113
    return is_file or os.path.isdir(name)  # noqa: PTH112


def is_built_in(name: str) -> bool:
    """Whether the named bot plays within evoarena, and not as a process of its own."""
    return name in PLANNERS or name in ONE_POD_BOTS or is_agent(name)


def built_in(name: str, race: Race, effort: Effort, seed: int) -> Bot | OnePodBot:
    """Make the named built-in bot for the race's league."""
    if race.league.pods == 1:
        return OnePodBot(name, race.league)
    if name not in PLANNERS and name in ONE_POD_BOTS:
        raise InputError(f"'{name}' plays only in the bronze and silver leagues")
    return Bot(name, race, effort, seed=seed)


@functools.cache
def warm_up(name: str) -> None:
    """Compile or load all that a bot needs, so that none of it happens in a game."""
    race = Race(1)
    bot = Bot(name, race, Effort(simulations=8))
    for _ in range(2):
        race.step(2 * bot.answer(race.observe(0)))
    gc.freeze()  # a garbage collection that scans Numba's objects takes longer than a turn
