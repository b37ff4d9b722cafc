"""The staged starts that racers train and are validated on."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.racer.racer_settings import RacerSettings
from evoarena.worlds.kart.sim.car import LIMITS, TURN_RATE_VALUES, Car, CarRanges
from evoarena.worlds.kart.sim.dynamics import VERGE
from evoarena.worlds.kart.sim.scenarios import KARTS, Scenario, StartingGrid, slowest_of
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, Drivers
from evoarena.worlds.kart.tracks.atlas import Atlas, AtlasRow

Cars = dict[str, NDArray[np.float64]]  # each of a Car's values, for each kart

_CORNER_SEARCH = 20  # places tried for a slow corner
# The first three cars are the hardest to keep on the road. For each value: which cars, and which end of its range.
_HARDEST = {"top_speed": ([0, 1, 2], 1), "engine": ([0, 2], 1), "grip": ([0, 1], 0)}
MISHAPS = "spin", "grass", "barrier"


class Who(IntEnum):
    LEARNER = 0
    TEACHER = 1
    PAST_SELF = 2


class Staged(NamedTuple):
    start: StartingGrid
    who: NDArray[np.int64] = np.full(KARTS_PER_RACE, Who.LEARNER)

    def scenario(self, atlas: Atlas, game: GameSettings, seconds: float, *, is_versatile: bool) -> Scenario:
        start = replace(self.start, dials={**self.start.dials, "is_versatile": is_versatile})
        scenario = Scenario(atlas, start, game, None, ticks=game.ticks(seconds))
        scenario.state["rules"]["drivers"] = Drivers.RACERS
        scenario.set_authority(self.who != Who.TEACHER)
        return scenario


def _drawn(ranges: CarRanges, names: Sequence[str], shares: NDArray[np.float64]) -> Cars:
    """The named values of cars, each `shares` of the way through its range on a logarithmic scale."""
    ends = (ranges[name] for name in names)
    return {name: low * (high / low) ** share for name, (low, high), share in zip(names, ends, shares, strict=True)}


def draw_cars(
    settings: RacerSettings, rng: np.random.Generator, is_usual: ArrayLike, turn_rate_share: float = 0.0
) -> Cars:
    """Draw a car for each kart from the settings' ranges. About half of the values lie at an end of their range.

    Karts marked `is_usual` get the usual car. If the racer learns both kinds of car, about `turn_rate_share` of the
    others have a turn rate.
    """
    known = settings.cars
    shares = rng.uniform(-0.5, 1.5, (len(LIMITS), KARTS_PER_RACE)).clip(0, 1)
    for name, (karts, share) in _HARDEST.items():
        shares[LIMITS.index(name), karts] = share
    cars = {name: np.full(KARTS_PER_RACE, float(value)) for name, value in Car()}
    cars |= _drawn(known.with_tyres or known.with_turn_rate, LIMITS, shares)
    if settings.versatile:
        cars = _with_other_steering(cars, settings, rng, turn_rate_share if known.with_tyres else 1.0)
    usual = dict(known.usual)
    cars = {name: np.where(is_usual, usual.get(name, 0.0), values) for name, values in cars.items()}
    return cars | {"length": np.maximum(cars["length"], cars["width"])}


def _with_other_steering(cars: Cars, settings: RacerSettings, rng: np.random.Generator, turn_rate_share: float) -> Cars:
    """Give some cars late or on-off steering, or a turn rate. About half keep the least lag.

    The true turn rate and drift differ a little from what the racer is told, as they do after a fit to a real game.
    """
    chances = rng.random((3, KARTS_PER_RACE))
    least_lag, most_lag = settings.steer_lag_range
    cars["steer_lag"] = least_lag + (most_lag - least_lag) * (2.4 * chances[0] - 1.3).clip(0, 1)
    cars["on_off"] = 1.0 * (chances[1] < settings.on_off_share)
    if not (ranges := settings.cars.with_turn_rate):
        return cars
    names = "engine", "grip", *TURN_RATE_VALUES
    shares = rng.random((len(names), KARTS_PER_RACE))
    shares[:2] = (1.5 * np.sqrt(shares[:2]) - [[0.45], [0.2]]).clip(0, 1)  # most arcade games have much engine and grip
    shares[names.index("drift")] = (1.1 * np.sqrt(shares[names.index("drift")])).clip(max=1)
    others = _drawn(ranges, names, shares)
    others |= {name: np.expm1(rng.normal(0, 0.15, KARTS_PER_RACE)) for name in ("turn_rate_error", "drift_error")}
    others["freewheeling"] = rng.uniform(-1, 1.5, KARTS_PER_RACE).clip(0, 1)
    has_turn_rate = chances[2] < turn_rate_share
    return cars | {name: np.where(has_turn_rate, values, cars.get(name, 0.0)) for name, values in others.items()}


def _before_corners(atlas: Atlas, rng: np.random.Generator, track: NDArray[np.int64]) -> NDArray[np.int64]:
    places = rng.integers(atlas.stations[track], size=(_CORNER_SEARCH, KARTS_PER_RACE))
    slowest = slowest_of(atlas, track, places)
    return np.asarray((slowest - rng.integers(20, 80, KARTS_PER_RACE)) % atlas.stations[track])


def solo(
    atlas: Atlas,
    tracks: range,
    settings: RacerSettings,
    rng: np.random.Generator,
    *,
    is_usual: ArrayLike,
    turn_rate_share: float = 0.0,
) -> Staged:
    """Start each kart alone and at speed on one of `tracks`. Two karts get a lower pace.

    If the racer is versatile, two karts start from a standstill, unless they have the usual car.
    """
    track = rng.integers(tracks.start, tracks.stop, size=KARTS_PER_RACE)
    return Staged(
        StartingGrid(
            track=track,
            station=np.where(KARTS % 2, _before_corners(atlas, rng, track), rng.integers(atlas.stations[track])),
            offset=rng.uniform(-0.8, 0.8, KARTS_PER_RACE),
            turned=rng.normal(0, 0.03, KARTS_PER_RACE),
            pace=rng.uniform(0.7, 1.0, KARTS_PER_RACE) * (is_usual | (KARTS % 4 != 2) | (not settings.versatile)),
            heat=KARTS,
            car=draw_cars(settings, rng, is_usual, turn_rate_share),
            dials={
                "pace": np.where(KARTS < 6, 1, rng.random(KARTS_PER_RACE)),
                "aggression": rng.random(KARTS_PER_RACE),
            },
        )
    )


def _with_easy_steering(settings: RacerSettings) -> RacerSettings:
    easy = {"steer_lag_range": settings.steer_lag_range[:1] * 2, "on_off_share": float(settings.on_off_share == 1)}
    return settings.model_copy(update=easy)


def arcade(atlas: Atlas, settings: RacerSettings, rng: np.random.Generator) -> Staged:
    """Start turn-rate cars that are easy to drive, so that small gains are not lost in the noise of harder cars."""
    staged = solo(
        atlas, range(len(atlas.tracks)), _with_easy_steering(settings), rng, is_usual=False, turn_rate_share=1
    )
    most_grip = (settings.cars.with_turn_rate or settings.cars.with_tyres)["grip"][1]
    return Staged(replace(staged.start, car={**staged.start.car, "grip": most_grip}))


def mishaps(atlas: Atlas, rng: np.random.Generator, kind: NDArray[np.int64], cars: Cars) -> StartingGrid:
    """Start each kart alone and at rest after a mishap: spun round, on the grass, or nose-first at a barrier.

    `kind` has each kart's index in MISHAPS.
    """
    track = rng.integers(len(atlas.tracks), size=KARTS_PER_RACE)
    station = rng.integers(atlas.stations[track])
    side = rng.choice([-1, 1], KARTS_PER_RACE)
    edge = atlas.table[np.where(side > 0, AtlasRow.LEFT, AtlasRow.RIGHT), atlas.first[track] + station]
    barrier = edge + VERGE - cars["width"] / 2
    chance = rng.random((2, KARTS_PER_RACE))
    metres = np.choose(kind, [edge * chance[0], edge + (barrier - edge) * chance[0], barrier])
    turned = np.choose(kind, [np.pi * (0.5 + chance[1]), 2 * np.pi * chance[1], np.radians(50 + 80 * chance[1])])
    offset = side * metres / np.maximum(edge - cars["width"] / 2, 1e-3)
    return StartingGrid(track=track, station=station, offset=offset, turned=side * turned, heat=KARTS, car=cars)


def recovery(atlas: Atlas, settings: RacerSettings, rng: np.random.Generator) -> Staged:
    start = mishaps(atlas, rng, np.array([0, 0, 1, 1, 2, 2, 2, 2]), draw_cars(settings, rng, KARTS % 2, 0.5))
    dials = {"pace": rng.uniform(0, 2, KARTS_PER_RACE).clip(max=1), "aggression": rng.random(KARTS_PER_RACE)}
    return Staged(replace(start, dials=dials))


def _field(who: list[Who], heats: int, cars: Cars, dial: ArrayLike, rng: np.random.Generator, **place: Any) -> Staged:
    """Split the karts into `heats` equal groups. Each group uses the track and the car of its first kart."""
    heat = KARTS * heats // KARTS_PER_RACE
    first = heat * (KARTS_PER_RACE // heats)
    lead = np.cumsum(place.pop("gaps") + (cars["length"][first] - 2) // 2).astype(int)
    track, station = (np.asarray(place.pop(key))[first] for key in ("track", "station"))
    start = StartingGrid(
        track=track,
        station=station + lead - lead[first],
        heat=heat,
        car={name: values[first] for name, values in cars.items()},
        dials={"pace": dial, "aggression": rng.uniform(-0.2, 1.2, KARTS_PER_RACE).clip(0, 1)},
        **place,
    )
    return Staged(start, np.array(who))


def traffic(atlas: Atlas, tracks: range, settings: RacerSettings, rng: np.random.Generator) -> Staged:
    """Start one of four kinds of field, chosen at random. The drivers are listed from the back of each heat."""
    learner, teacher, past = Who
    track = rng.integers(tracks.start, tracks.stop, size=KARTS_PER_RACE)
    kind = rng.choice(4, p=[0.4, 0.2, 0.25, 0.15])
    drawn = draw_cars(_with_easy_steering(settings), rng, rng.random(KARTS_PER_RACE) < 0.6, 0.2)
    cars = {name: values[::-1] for name, values in drawn.items()}
    slower = rng.uniform(0, 1.1, KARTS_PER_RACE).clip(max=1)
    rolling = {
        "track": track,
        "station": _before_corners(atlas, rng, track),
        "offset": rng.uniform(-0.7, 0.7, KARTS_PER_RACE),
        "gaps": rng.integers(2, 9, KARTS_PER_RACE),
        "pace": np.full(KARTS_PER_RACE, rng.uniform(0.6, 0.9)),
    }
    if kind == 0:  # behind a teacher at full power
        return _field([learner, teacher] * 4, 4, cars, 1.0, rng, **rolling)
    if kind == 1:  # a slower car before a bend
        distant = rolling | {"gaps": rng.integers(5, 20, KARTS_PER_RACE)}
        is_chased = settings.versatile and rng.random() < 0.4  # then the learner is that slower car
        return _field(
            [past, learner] * 4 if is_chased else [learner, past] * 4,
            4,
            cars,
            np.where(KARTS % 2, slower**2, 1),
            rng,
            **distant,
        )
    who = [Who(each) for each in rng.permutation([learner] * 4 + [*rng.choice([teacher, past], 4)])]
    if kind == 2:  # a pack of mixed pace
        return _field(who, 1, cars, slower, rng, **rolling)
    grid = {"offset": 0.5 - KARTS % 2, "gaps": np.full(KARTS_PER_RACE, 2), "pace": 0.0}
    return _field(who, 1, cars, np.minimum(1.5 * slower, 1), rng, **rolling | grid)
