"""The `Race` class in a racer's export, which computes the senses, and recorded senses for its self-test."""

import ast
import inspect
import itertools

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.exports.portable import Constant, Sensor
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.portable.cars import VALUES
from evoarena.worlds.kart.racer.portable.race import Race
from evoarena.worlds.kart.racer.racer_channels import SENSE_COUNT
from evoarena.worlds.kart.sim.car import KnownCars
from evoarena.worlds.kart.tracks.track import Doubles, Track

_KINDS = "on tyres", "one with a turn rate"
_CARS = 3
_MOMENTS = 6
_DECISIONS_BETWEEN = 25

_TEST = f'''
def _check_senses(self) -> float:
    """Place three cars on a small circuit, and compare the last car's senses with those that evoarena recorded."""
    race: Race = Race(self._TEST_TRACK, {_CARS})
    worst = 0.0
    cars: Doubles = self._TEST_CARS
    for moment in range({_MOMENTS}):
        for car in range({_CARS}):
            at: int = 6 * ({_CARS} * moment + car)
            race.update(car, cars[at], cars[at + 1], cars[at + 2], cars[at + 3], cars[at + 4], cars[at + 5])
        worst = max(worst, self._error(race.sense({_CARS - 1}), self._TEST_SENSED, moment))
    return worst
'''


def centreline_of(track: Track) -> Doubles:
    """The centreline in the form that `Race` takes. Like the karts' positions, it is relative to the track's origin."""
    return np.column_stack([track.centre - track.origin, track.left, track.right]).ravel()


def states_of(race: Exhibition) -> Doubles:
    """Each kart's state, as a row of the arguments of `Race.update`."""
    body = race.wave.state["body"]
    heading = np.arctan2(body["heading_y"], body["heading_x"], dtype=float)
    return np.column_stack([body["x"], body["y"], heading, body["vx"], body["vy"], body["yaw_rate"]])[: len(race.seats)]


def car_tables(cars: KnownCars) -> dict[str, Constant]:
    """The constants of `Race`: the racer's usual car, and the trained range and a warning for each value of a car."""
    least, most, unknown = [], [], []
    for (kind, ranges), name in itertools.product(zip(_KINDS, cars, strict=True), VALUES):
        low, high = ranges.get(name, (0.0, -1.0))
        least.append(low)
        most.append(high)
        known = (
            f"its {name} is outside {low:g} to {high:g}, in metres, seconds and radians" if ranges else f"it is {kind}"
        )
        unknown.append(f"the racer was not trained for this car, and may drive it badly: {known}")
    usual = np.array([getattr(cars.usual, name) for name in VALUES], float)
    return {"_USUAL": usual, "_LEAST": np.array(least), "_MOST": np.array(most), "_UNKNOWN": unknown}


def _race_source(senses: int) -> str:
    """The source of one class that has the methods of `Race` and of its bases."""
    race, *bases = (ast.parse(inspect.getsource(part)).body[0] for part in Race.__mro__[:-1])
    assert isinstance(race, ast.ClassDef)
    methods = [node for part in (race, *bases) for node in ast.walk(part) if isinstance(node, ast.FunctionDef)]
    race.bases = []
    race.body[1:] = sorted(methods, key=lambda method: method.name.startswith("_") and method.name != "__init__")
    return ast.unparse(race).replace(f"floats({SENSE_COUNT})", f"floats({senses})")


def sensor_of(agent: Agent) -> Sensor:
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    track = Track.from_points("oval", np.column_stack([45 * np.cos(angles), 22 * np.sin(angles)]))
    race = Exhibition(track, [Driver.of(agent)] * _CARS, question_seconds=10, seed=0)
    states, sensed = [], []
    for _ in range(_MOMENTS):
        for _ in range(_DECISIONS_BETWEEN):
            race.step()
        states.append(states_of(race))
        sensed.append(race.seats[-1].senses)
    tables: dict[str, Doubles] = {
        "_TEST_TRACK": centreline_of(track),
        "_TEST_CARS": np.ravel(states),
        "_TEST_SENSED": np.ravel(sensed),
    }
    return Sensor(
        _race_source(len(agent.senses)),
        car_tables(Driver.of(agent).cars),
        _TEST,
        tables,
        capacities={"stations": 8192, "cars": 64},
    )
