"""Joining a map's lines into one lap. Street maps cut a circuit into many lines, or ways, and add its pit lane."""

import itertools
import math
import re
from typing import NamedTuple

from evoarena.errors import Notify
from evoarena.tables import listed

LonLat = tuple[float, float]  # in degrees

_PIT_LANE = re.compile(
    r"\bpits?[\s_-]*(lane|road|entry|entrance|exit|in|out)\b|^pits?$|^paddock$"
    r"|boxengasse|pitstraat|voie des stands|corsia (dei )?box|calle de boxes",
    re.IGNORECASE,
)
_SIMILAR_LENGTH = 0.8


class Way(NamedTuple):
    """A line of a map. `labels` are its name, and any tags that say what kind of road it is."""

    places: list[LonLat]
    labels: tuple[str, ...] = ()

    @property
    def length(self) -> float:
        """The way's length, in degrees of latitude."""
        squeeze = math.cos(math.radians(self.places[0][1]))
        flat = [(longitude * squeeze, latitude) for longitude, latitude in self.places]
        return sum(map(math.dist, flat, flat[1:]))

    @property
    def pit_label(self) -> str | None:
        return next(filter(_PIT_LANE.search, self.labels), None)


def joined_lap(ways: list[Way], notify: Notify) -> list[LonLat]:
    """The longest way that is not a pit lane, continued by the ways that meet its ends."""
    count = len(ways)
    pit_lanes = [way for way in ways if way.pit_label]
    roads = [way for way in ways if not way.pit_label]
    if pit_lanes and sum(way.length for way in pit_lanes) < sum(way.length for way in roads):
        notify(f"left out the pit lane: {listed([way.pit_label or '' for way in pit_lanes])}")
        ways = roads
    lap, used = _joined(sorted(ways, key=lambda way: -way.length), notify)
    if len(ways) > 1:
        notify(f"has {count} lines; the lap is the longest, with the {used - 1} that join it end to end")
    return lap


def _joined(ways: list[Way], notify: Notify) -> tuple[list[LonLat], int]:
    """Continue the first way at both ends. Gives the lap and the number of ways in it. `ways` are longest first."""
    onward: dict[LonLat, list[tuple[int, Way]]] = {}
    for direction in (1, -1):  # ways that need no reversing are preferred
        for index, way in enumerate(ways):
            places = way.places[::direction]
            onward.setdefault(places[0], []).append((index, Way(places)))
    lap = list(ways[0].places)
    used = {0}
    for _ in ("forwards", "backwards"):
        while lap[0] != lap[-1] and (forks := [fork for fork in onward.pop(lap[-1], []) if fork[0] not in used]):
            index, way = _main_road(lap, forks, notify)
            used.add(index)
            lap += way.places[1:]
        lap.reverse()
    return lap, len(used)


def _main_road(lap: list[LonLat], forks: list[tuple[int, Way]], notify: Notify) -> tuple[int, Way]:
    """Choose the first fork, unless another of about its length leads to the same place and bends less."""
    first = forks[0][1]
    least = _SIMILAR_LENGTH * first.length
    twins = [(index, way) for index, way in forks if way.places[-1] == first.places[-1] and way.length >= least]
    if len(twins) > 1 and len(first.places) > 1:
        notify("has two lines between the same junctions; took the one that bends more for a pit lane, and left it out")
    return min(twins, key=lambda fork: _bending(lap[-2:] + fork[1].places))


def _bending(places: list[LonLat]) -> float:
    """The sum of a line's turns to either side, in radians."""
    bearings = [math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in itertools.pairwise(places) if a != b]
    return sum(abs(math.remainder(after - before, math.tau)) for before, after in itertools.pairwise(bearings))
