"""Laps in degrees of longitude and latitude: GeoJSON, GPX and KML."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np

from evoarena.errors import InputError, Notify
from evoarena.worlds.kart.tracks.recorded_laps import flying_lap
from evoarena.worlds.kart.tracks.surveyed_lap import SurveyedLap
from evoarena.worlds.kart.tracks.track import Doubles
from evoarena.worlds.kart.tracks.ways import LonLat, Way, joined_lap

_EQUATORIAL_RADIUS = 6_378_137.0  # WGS 84
_ECCENTRICITY_SQUARED = 6.69438e-3
_JITTER = 4.0  # m; a receiver wanders this far while it stands still
_LABEL_KEYS = ("name", "raceway", "service")  # OpenStreetMap's tags
# How many levels of lists lie around the lines in each kind of GeoJSON geometry.
_WAYS_IN = {"LineString": 0, "MultiPoint": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}


def is_map(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*\{|<(\?xml|!--|!doctype|gpx|kml|svg|html))', text, re.IGNORECASE))


def survey_map(text: str, notify: Notify) -> SurveyedLap:
    try:
        ways = _xml_ways(text.strip()) if text.lstrip().startswith("<") else _geojson_ways(json.loads(text))
    except InputError:
        raise
    except (json.JSONDecodeError, ElementTree.ParseError, RecursionError) as error:
        raise InputError(f"is not a whole GeoJSON, GPX or KML file: {error}") from None
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(f"has a point that is not a longitude and a latitude ({error!r:.80})") from None
    if not (ways := [way for way in ways if way.places]):
        raise InputError(
            "holds no line to race on: expected a GeoJSON LineString or Polygon, a GPX track or a KML path"
        )
    _check_on_earth(np.array([place for way in ways for place in way.places]))
    return survey_degrees(np.array(joined_lap(ways, notify)), None, notify)


def _check_on_earth(places: Doubles) -> None:
    if not (is_on_earth := (np.abs(places) <= [360, 90]).all(axis=1)).all():
        longitude, latitude = places[is_on_earth.argmin()]
        raise InputError(f"longitude {longitude:g}, latitude {latitude:g} is no place on Earth; expected degrees")


def survey_degrees(places: Doubles, widths: Doubles | None, notify: Notify) -> SurveyedLap:
    """Take one lap from (longitude, latitude) pairs, and convert it to metres east and north of their middle."""
    _check_on_earth(places)
    radians = np.unwrap(np.radians(places), axis=0)
    middle = radians.mean(axis=0)
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(middle[1]) ** 2
    radii = np.array([math.cos(middle[1]), (1 - _ECCENTRICITY_SQUARED) / flattening]) / math.sqrt(flattening)
    points = (radians - middle) * radii * _EQUATORIAL_RADIUS
    kept = np.array(_beyond_jitter(points))
    lap = kept[flying_lap(points[kept])]
    survey = SurveyedLap(points[lap], None if widths is None else widths[lap])
    if len(lap) < len(kept) - 2:
        recorded = SurveyedLap(points[kept]).steps[:-1].sum()
        notify(f"is a recording of {recorded:,.0f} m; only one lap of {survey.length:,.0f} m is used")
    return survey


def _beyond_jitter(points: Doubles) -> list[int]:
    """The indices of the points to keep: each is at least `_JITTER` from the one kept before it."""
    kept = [0]
    places = points.tolist()
    for index, place in enumerate(places):
        if math.dist(place, places[kept[-1]]) >= _JITTER:
            kept.append(index)
    return kept


def _geojson_ways(document: Any) -> list[Way]:
    """The document's lines, or if it has none, one line through its single points in order."""
    geometries = list(_geometries(document, ()))
    ways = [
        Way([_place(*position) for position in line], labels)
        for geometry, labels in geometries
        if geometry["type"] in _WAYS_IN
        for line in _nested(geometry["coordinates"], _WAYS_IN[geometry["type"]])
    ]
    return ways or [Way([_place(*point["coordinates"]) for point, _ in geometries if point["type"] == "Point"])]


def _geometries(node: Any, labels: tuple[str, ...]) -> Iterator[tuple[dict[str, Any], tuple[str, ...]]]:
    """Each geometry, with the labels of its feature."""
    if isinstance(node, list):
        for item in node:
            yield from _geometries(item, labels)
    elif isinstance(node, dict) and "coordinates" in node and "type" in node:
        yield node, labels
    elif isinstance(node, dict):
        own = _labels(node.get("properties")) if "geometry" in node else labels
        yield from _geometries([node.get(key) for key in ("features", "geometry", "geometries")], own)


def _labels(properties: Any) -> tuple[str, ...]:
    if not isinstance(properties, dict):
        return ()
    own = (str(value).strip() for key, value in properties.items() if key.lower() in _LABEL_KEYS)
    return *own, *_labels(properties.get("tags"))


def _nested(lists: Any, depth: int) -> list[Any]:
    return [way for item in lists for way in _nested(item, depth - 1)] if depth else [lists]


def _xml_ways(text: str) -> list[Way]:
    if "<!ENTITY" in text:
        raise InputError("declares XML entities, which GPX and KML do not use")
    root = ElementTree.fromstring(text)
    kind = root.tag.rpartition("}")[2]
    if kind == "kml":
        return [way for way in _kml_ways(root, ()) if len(way.places) > 1]
    if kind != "gpx":
        raise InputError(
            f"is {'an SVG picture' if kind == 'svg' else f'XML of the kind {kind[:30]!r}'}, not GPX or KML"
        )
    # A track's segments are one recording with pauses.
    ways = [
        Way(_gpx_places(way, f".//{{*}}{tag}pt"), _name(way))
        for tag in ("trk", "rte")
        for way in root.iterfind(f"{{*}}{tag}")
    ]
    return ways if any(way.places for way in ways) else [Way(_gpx_places(root, "{*}wpt"))]


def _gpx_places(parent: ElementTree.Element, path: str) -> list[LonLat]:
    return [_place(point.attrib["lon"], point.attrib["lat"]) for point in parent.iterfind(path)]


def _kml_ways(element: ElementTree.Element, labels: tuple[str, ...]) -> Iterator[Way]:
    """Paths and gx:Tracks, with their placemarks' names. A gx:MultiTrack is one recording with pauses."""
    kind = element.tag.rpartition("}")[2]
    if kind == "coordinates":
        positions = re.sub(r",\s+", ",", element.text or "").split()
        yield Way([_place(*position.split(",")) for position in positions], labels)
    elif kind in ("Track", "MultiTrack"):
        fixes = ((fix.text or "").split() for fix in element.iterfind(".//{*}coord"))
        yield Way([_place(*fix) for fix in fixes if fix], labels)  # an empty fix marks a lost signal
    else:
        own = _name(element) if kind == "Placemark" else labels
        for child in element:
            yield from _kml_ways(child, own)


def _name(element: ElementTree.Element) -> tuple[str, ...]:
    return (element.findtext("{*}name", "").strip(),)


def _place(longitude: Any, latitude: Any, *_height: Any) -> LonLat:
    return float(longitude), float(latitude)
