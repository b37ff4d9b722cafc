"""The built-in bots of the one-pod leagues. They are told no velocity and no map, so they work those out."""

import cmath
import math

from evoarena.errors import InputError
from evoarena.worlds.pods.bots.planning import Path
from evoarena.worlds.pods.sim.leagues import League
from evoarena.worlds.pods.sim.protocol import Sighting
from evoarena.worlds.pods.sim.rule_numbers import CHECKPOINT_RADIUS, CONTACT, FRICTION

ONE_POD_BOTS = "starter", "heuristic"

_DRIFT_TURNS = 3.5
_COASTING_TURNS = 5
_BOOST_DISTANCE = 4500
_BOOST_DEGREES = 5
_HARD_HIT = 350  # the closing speed at which a shield is worth its cost


class OnePodBot:
    """A bot of the one-pod leagues. `starter` flies at its checkpoint, as a beginner's bot does.

    `heuristic` steers against its drift, boosts and shields. From the second lap, it turns early for the checkpoint
    after the next.
    """

    def __init__(self, name: str, league: League) -> None:
        if name not in ONE_POD_BOTS:
            raise InputError(f"the {league.name} league's built-in bots are {' and '.join(ONE_POD_BOTS)}, not '{name}'")
        self._is_starter = name == "starter"
        self._league = league
        self._before: tuple[complex, complex, complex] | None = None
        self._after: dict[complex, complex] = {}  # the checkpoint that follows each one
        self._has_boosted = False

    def answer(self, sighting: Sighting) -> list[str]:
        (x, y, goal_x, goal_y, distance, degrees), (their_x, their_y) = sighting
        if self._is_starter:
            return [f"{goal_x} {goal_y} {self._league.max_thrust * (abs(degrees) < 90)}"]
        now = place, goal, foe = complex(x, y), complex(goal_x, goal_y), complex(their_x, their_y)
        was, last_goal, foe_was = self._before or now
        self._before = now
        if goal != last_goal:
            self._after[last_goal] = goal
        velocity, foe_velocity = FRICTION * (place - was), FRICTION * (foe - foe_was)
        coasting = (place + velocity * (1 - FRICTION**n) / (1 - FRICTION) for n in range(1, _COASTING_TURNS + 1))
        is_sure = goal in self._after and any(abs(point - goal) < 0.8 * CHECKPOINT_RADIUS for point in coasting)
        target = (self._after[goal] if is_sure else goal) - _DRIFT_TURNS * velocity
        heading = cmath.rect(1, cmath.phase(goal - place) - math.radians(degrees))
        error = math.degrees(abs(cmath.phase((target - place) / heading)))
        power = str(0 if is_sure and error > 45 else round(self._league.max_thrust * min(max(2 - error / 45, 0), 1)))
        will_touch = abs(place + velocity - foe - foe_velocity) < CONTACT
        if self._league.has_shields and will_touch and abs(velocity - foe_velocity) > _HARD_HIT:
            power = "SHIELD"
        elif not self._has_boosted and distance > _BOOST_DISTANCE and error < _BOOST_DEGREES:
            power = "BOOST"
            self._has_boosted = True
        return [f"{round(target.real)} {round(target.imag)} {power}"]

    def played(self, moves: list[str]) -> None:
        """Do nothing, since this bot does not track its moves."""

    def plans(self) -> list[Path]:
        return [[]]
