"""Laps in degrees of longitude and latitude: GeoJSON, GPX and KML."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np

from evoarena.errors import InputError, Notify
from evoarena.worlds.kart.survey import Survey
from evoarena.worlds.kart.track import MIN_LENGTH, Doubles

_Place = tuple[float, float]  # longitude, latitude
_Way = list[_Place]

_EQUATORIAL_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 6.69438e-3  # WGS 84
_JITTER = 4.0  # m; a receiver wanders this far while it stands still
_START_LINE = 15.0  # m within which a recording is back at its start
_WAYS_IN = {"LineString": 0, "MultiPoint": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}  # levels of lists


def is_map(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*\{|<(\?xml|!--|!doctype|gpx|kml|svg|html))', text, re.IGNORECASE))


def survey_map(text: str, notify: Notify) -> Survey:
    try:
        ways = _xml_ways(text.strip()) if text.lstrip().startswith("<") else _geojson_ways(json.loads(text))
    except InputError:
        raise
    except (json.JSONDecodeError, ElementTree.ParseError, RecursionError) as error:
        raise InputError(f"is not a whole GeoJSON, GPX or KML file: {error}") from None
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(f"has a point that is not a longitude and a latitude ({error!r:.80})") from None
    if not (ways := [way for way in ways if way]):
        raise InputError(
            "holds no line to race on: expected a GeoJSON LineString or Polygon, a GPX track or a KML path"
        )
    lap, used = _joined(ways)
    if len(ways) > 1:
        notify(f"has {len(ways)} lines; the lap is the longest, with the {used - 1} that join it end to end")
    return survey_degrees(np.array(lap), None, notify)


def survey_degrees(places: Doubles, widths: Doubles | None, notify: Notify) -> Survey:
    """One lap of (longitude, latitude) pairs, in metres east and north of their middle."""
    if not (is_on_earth := (np.abs(places) <= [360, 90]).all(axis=1)).all():
        longitude, latitude = places[is_on_earth.argmin()]
        raise InputError(f"longitude {longitude:g}, latitude {latitude:g} is no place on Earth; expected degrees")
    radians = np.unwrap(np.radians(places), axis=0)
    middle = radians.mean(axis=0)
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(middle[1]) ** 2
    radii = np.array([math.cos(middle[1]), (1 - _ECCENTRICITY_SQUARED) / flattening]) / math.sqrt(flattening)
    points = (radians - middle) * radii * _EQUATORIAL_RADIUS
    points = points[kept := _beyond_jitter(points)]
    lap = _first_lap(points)
    if len(lap) < len(points) - 2:
        rest = Survey(points[len(lap) - 1 :]).steps[:-1].sum()
        notify(f"goes on for {rest:,.0f} m after it is back at its start; only the first lap is used")
    return Survey(lap, None if widths is None else widths[kept[: len(lap)]])


def _beyond_jitter(points: Doubles) -> list[int]:
    """The points that have moved on from the last one kept."""
    kept, places = [0], points.tolist()
    for index, place in enumerate(places):
        if math.dist(place, places[kept[-1]]) >= _JITTER:
            kept.append(index)
    return kept


def _first_lap(points: Doubles) -> Doubles:
    """Up to where the line next passes its start, going the same way."""
    if len(points) < 3:
        return points
    heading = (points[1] - points[0]) / math.dist(points[1], points[0])
    ahead, aside = ((points - points[0]) @ np.array([heading, heading[::-1] * [-1, 1]]).T).T
    steps = Survey(points).steps[:-1]
    crosses = (ahead[:-1] < 0) & (ahead[1:] >= 0) & (np.diff(ahead) > 0.7 * steps)
    is_back = (
        crosses & (np.minimum(np.abs(aside[:-1]), np.abs(aside[1:])) < _START_LINE) & (steps.cumsum() > MIN_LENGTH)
    )
    # A lap that ends exactly at its start has only passed near it before.
    is_drawn_once = math.dist(points[0], points[-1]) < 0.01 and not (np.hypot(ahead, aside)[1:-1] < 0.01).any()
    return points[: is_back.argmax() + 1] if is_back.any() and not is_drawn_once else points


def _geojson_ways(document: Any) -> list[_Way]:
    """The lines, or failing those the single points in order."""
    geometries = list(_geometries(document))
    ways = [
        [_place(*position) for position in way]
        for geometry in geometries
        if geometry["type"] in _WAYS_IN
        for way in _nested(geometry["coordinates"], _WAYS_IN[geometry["type"]])
    ]
    return ways or [[_place(*point["coordinates"]) for point in geometries if point["type"] == "Point"]]


def _geometries(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, list):
        for item in node:
            yield from _geometries(item)
    elif isinstance(node, dict) and "coordinates" in node and "type" in node:
        yield node
    elif isinstance(node, dict):
        yield from _geometries([node.get(key) for key in ("features", "geometry", "geometries")])


def _nested(lists: Any, depth: int) -> list[Any]:
    return [way for item in lists for way in _nested(item, depth - 1)] if depth else [lists]


def _xml_ways(text: str) -> list[_Way]:
    if "<!ENTITY" in text:
        raise InputError("declares XML entities, which GPX and KML do not use")
    root = ElementTree.fromstring(text)
    kind = root.tag.rpartition("}")[2]
    if kind == "kml":
        paths = (re.sub(r",\s+", ",", path.text or "").split() for path in root.iterfind(".//{*}coordinates"))
        return [[_place(*position.split(",")) for position in path] for path in paths if len(path) > 1]
    if kind != "gpx":
        raise InputError(
            f"is {'an SVG picture' if kind == 'svg' else f'XML of the kind {kind[:30]!r}'}, not GPX or KML"
        )
    # A track's segments are one recording with pauses.
    groups = [way.findall(f".//{{*}}{tag}pt") for tag in ("trk", "rte") for way in root.iterfind(f"{{*}}{tag}")]
    return [
        [_place(point.attrib["lon"], point.attrib["lat"]) for point in group]
        for group in (groups if any(groups) else [root.findall("{*}wpt")])
    ]


def _place(longitude: Any, latitude: Any, *_height: Any) -> _Place:
    return float(longitude), float(latitude)


def _joined(ways: list[_Way]) -> tuple[_Way, int]:
    """The longest way, continued by those that meet its ends, as street maps cut a circuit; and how many it took."""
    ways = sorted(ways, key=lambda way: -sum(map(math.dist, way, way[1:])))
    onward: dict[_Place, list[tuple[int, int]]] = {}
    for direction in (-1, 1):  # the last is taken first: the longest that runs the same way
        for index in range(len(ways) - 1, 0, -1):
            onward.setdefault(ways[index][::direction][0], []).append((index, direction))
    lap, used = list(ways[0]), {0}
    for _ in ("forwards", "backwards"):
        while lap[0] != lap[-1] and onward.get(lap[-1]):
            index, direction = onward[lap[-1]].pop()
            if index not in used:
                used.add(index)
                lap += ways[index][::direction][1:]
        lap.reverse()
    return lap, len(used)
