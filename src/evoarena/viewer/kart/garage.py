"""The tracks and the named drivers that a page can choose from, and the car."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable
from typing import NamedTuple

from evoarena.viewer.library import Library
from evoarena.worlds.kart.drivers import CHAMPION, TEACHER, Driver
from evoarena.worlds.kart.racer.racer_settings import RACER
from evoarena.worlds.kart.sim.car import Car, load_car
from evoarena.worlds.kart.tracks.generator import BUILT_IN
from evoarena.worlds.kart.tracks.track import Track, is_same_road
from evoarena.worlds.kart.tracks.track_files import load_tracks

RACING = "kart", "racer"
"""The worlds whose agents race one another. Each has a view of that name."""


class Garage(NamedTuple):
    tracks: dict[str, Track]
    drivers: dict[str, Driver]
    car: Car | None


@functools.lru_cache(maxsize=8)
def garage_of(library: Library) -> Garage:
    """The tracks, drivers and car that the command line names, and the built-in tracks and drivers."""
    given = load_tracks(library.tracks, scale=library.scale, notify=library.notify)
    drivers = {name: Driver.of(name) for name in (CHAMPION, RACER, TEACHER)}
    if library.agent and library.start and library.start["world"] in RACING:
        drivers.setdefault(library.start["agent"], Driver.of(library.agent))
    car = None if library.car is None else load_car(library.car)
    return Garage(named_apart([*given, *load_tracks(BUILT_IN)], {}), drivers, car)


def named_apart(tracks: Iterable[Track], known: dict[str, Track]) -> dict[str, Track]:
    """`tracks` and then `known`, by name. If a different track already has a track's name, a number is added."""
    named: dict[str, Track] = {}
    for track in tracks:
        for name in itertools.chain([track.name], (f"{track.name} ({number})" for number in itertools.count(2))):
            other = named.get(name) or known.get(name) or track
            if is_same_road(track, other):
                named[name] = track if name == track.name else dataclasses.replace(track, name=name)
                break
    return named | known
