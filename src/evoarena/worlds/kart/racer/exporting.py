"""What a racer's export holds beside its network: the code of its senses, and recorded ones to check them against."""

import inspect

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.exports.portable import Sensor
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.portable import Race
from evoarena.worlds.kart.sim.car import Car
from evoarena.worlds.kart.tracks.track import Doubles, Track

_CARS, _MOMENTS, _DECISIONS_BETWEEN = 3, 6, 25

_TEST = f'''
def _check_senses(self) -> float:
    """Three cars on a small circuit, and what the last of them sensed in evoarena."""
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
    """As `Race` takes it, measured from the track's origin as the karts' places are."""
    return np.column_stack([track.centre - track.origin, track.left, track.right]).ravel()


def states_of(race: Exhibition) -> Doubles:
    """A row for each kart, as `Race.update` takes it."""
    body = race.wave.state["body"]
    heading = np.arctan2(body["heading_y"], body["heading_x"], dtype=float)
    return np.column_stack([body["x"], body["y"], heading, body["vx"], body["vy"], body["yaw_rate"]])[: len(race.seats)]


def _limits(car: Car) -> str:
    """As `Race.set_car` takes them."""
    return ", ".join(str(float(value)) for value in (car.top_speed, car.engine, car.grip, car.width, car.length))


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
    source = inspect.getsource(Race).replace(_limits(Car()), _limits(race.car))
    return Sensor(source, _TEST, tables, capacities={"stations": 8192, "cars": 64})
