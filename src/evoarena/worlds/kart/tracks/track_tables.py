"""Reading a lap from a table: which column is which, in what unit, and whether the rows are a centreline or cones."""

import itertools
import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError, Notify
from evoarena.tables import Line, Table, is_number, listed
from evoarena.worlds.kart.tracks.surveyed_lap import SurveyedLap, between_cones
from evoarena.worlds.kart.tracks.track import MAX_WIDTH, MIN_WIDTH, Doubles
from evoarena.worlds.kart.tracks.track_maps import survey_degrees

_EXPECTED = "x_m,y_m,w_tr_right_m,w_tr_left_m"
_MOST_LINES = 400_000
_METRES_IN = {
    **dict.fromkeys(["m", "metre", "metres", "meter", "meters"], 1.0),
    **dict.fromkeys(["ft", "foot", "feet"], 0.3048),
    **dict.fromkeys(["yd", "yds", "yard", "yards"], 0.9144),
    **dict.fromkeys(["in", "inch", "inches"], 0.0254),
    **dict.fromkeys(["mi", "mile", "miles"], 1609.344),
    **{"km": 1000.0, "cm": 0.01, "mm": 0.001},
}
_UNIT = rf"(?:(?:in)?(?P<unit>{'|'.join(_METRES_IN)}))?"
_OF_LINE = "(pos|position|ref|cent(er|re)(line)?|coord(inate)?|world|local|utm|c|p)?"
_OF_SIDE = "(w|width|halfwidth|d|dist|distance)"


def _axis(letter: str, *others: str) -> tuple[str, ...]:
    return f"(pos)?{letter}{_UNIT}", f"{_OF_LINE}({'|'.join([letter, *others])}){_OF_LINE}{_UNIT}"


def _side(word: str) -> tuple[str, ...]:
    return (
        f"(w|width)?(tr|track)?{word}(width)?{_UNIT}",
        f"((tr|track|road|lane)?{_OF_SIDE}(tr|track|to)?({word}|{word[0]})|{word}(track|road)?{_OF_SIDE}){_UNIT}",
    )


_ROLES = {  # patterns for a name's letters in lower case; where two columns fit a role, the earlier pattern wins
    "x": _axis("x", "east(ing)?"),
    "y": _axis("y", "north(ing)?"),
    "z": _axis("z"),
    "right": _side("right"),
    "left": _side("left"),
    "width": (f"(tr|track)?(w|width){_UNIT}", f"((road|lane|total|full)width|w(idth)?(tr|track|road)){_UNIT}"),
    "half width": (f"(track|road)?halfwidth{_UNIT}",),
    "longitude": ("(gps)?(lon|lng|long|longitude)(deg|degrees)?",),
    "latitude": ("(gps)?(lat|latitude)(deg|degrees)?",),
}
_CONE_SIDES = {"blue": "left", "left": "left", "yellow": "right", "right": "right"}


class _Column(NamedTuple):
    place: int
    unit: str | None = None


def survey_table(text: str, scale: float, notify: Notify) -> SurveyedLap:
    """The table's lap, unscaled. `scale` is used only to name a line whose width will be out of range once scaled."""
    if text.count("\n") > _MOST_LINES:
        raise InputError(f"has more lines than the limit of {_MOST_LINES:,}")
    table = Table(text, _is_header)
    if table.unknown_header:
        raise InputError(f"the header is not understood: {table.unknown_header}; name the columns {_EXPECTED}")
    names = _names(table)
    if not table.rows:
        if table.titles and not table.header:
            line = table.titles[-1]
            raise InputError(f"line {line.number}: expected numbers such as 12.5,40,5,5 and got {line.text[:40]!r}")
        raise InputError(f"has no rows of numbers; expected {_EXPECTED} from line 1 on")
    rows = [table.cells(row) for row in table.rows]
    columns = _named_columns(names, table.header) if table.header else _unnamed_columns(table, rows)
    values = _values(table, rows, columns, len(names) or len(rows[0]))
    table.tell(notify)
    _convert_to_metres(values, columns, notify)
    sides, used = _cone_sides(rows, values, columns)
    axes = _ground_axes(values, notify, is_named=bool(names))
    widths, roles = _widths(values, table.rows, scale) if sides is None else (None, [])
    used |= {columns[role].place for role in (*axes, *roles)}
    if ignored := sorted({place for row in rows for place, cell in enumerate(row) if cell} - used):
        labels = [names[place] if names and names[place] else f"column {place + 1}" for place in ignored]
        notify(f"ignored {listed(labels)}" + ("" if names else f"; a header such as {_EXPECTED} says which is which"))
    points = np.column_stack([values[axis] for axis in axes])
    if "latitude" in axes:
        return survey_degrees(points, widths, notify)
    if sides is None:
        return SurveyedLap(points, widths)
    survey = between_cones(points[sides == "left"], points[sides == "right"])
    others = f", and {count} of neither side are ignored" if (count := (sides == "").sum()) else ""
    notify(f"these are cones: the track runs midway between the left and the right ones{others}")
    return survey


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _fits(names: list[str], role: str) -> list[_Column]:
    """The columns that fit the role best."""
    letters = [_letters(name) for name in names]
    for pattern in _ROLES[role]:
        matches = [(place, re.fullmatch(pattern, name)) for place, name in enumerate(letters)]
        if columns := [_Column(place, found.groupdict().get("unit")) for place, found in matches if found]:
            return columns
    return []


def _is_header(names: list[str]) -> bool:
    pairs = [("x", "y"), ("x", "z"), ("longitude", "latitude")]
    return bool(names) and not is_number(names[-1]) and any(_fits(names, a) and _fits(names, b) for a, b in pairs)


def _names(table: Table) -> list[str]:
    """The header's names, each with its unit if a row of units follows. That row is removed from `table.rows`."""
    if not table.header:
        return []
    names = table.names(table.header)
    while table.rows and not any(map(is_number, units := table.cells(table.rows[0]))):
        line = table.rows.pop(0)
        if len(units) < 2:
            table.titles.append(line)
            continue
        for place, unit in enumerate(units[: len(names)]):
            if unit.strip("-[]() ") and not _letters(names[place]).endswith(unit.strip("[]()").lower()):
                names[place] += f" {unit}"
        if not _is_header(names):
            raise InputError(f"expected numbers, or units such as m or ft, and got {line}")
    return names


def _named_columns(names: list[str], header: Line) -> dict[str, _Column]:
    fits = {role: columns for role in _ROLES if (columns := _fits(names, role))}
    is_flat = "x" in fits and ("y" in fits or "z" in fits)
    unused = ["longitude", "latitude"] if is_flat else ["x", "y", "z"]
    unused += ["width", "half width"] if "left" in fits else ["half width"] if "width" in fits else []
    fits = {role: columns for role, columns in fits.items() if role not in unused}
    if twice := next((columns for role, columns in fits.items() if len(columns) > 1 and role != "z"), None):
        raise InputError(
            f"line {header.number}: the header names a column twice: {listed([names[c.place] for c in twice])}"
        )
    if ("left" in fits) != ("right" in fits):
        raise InputError(f"line {header.number}: the header needs both w_tr_right_m and w_tr_left_m, or neither")
    return {role: columns[0] for role, columns in fits.items()}


def _unnamed_columns(table: Table, rows: list[list[str]]) -> dict[str, _Column]:
    """The roles of columns without a header: x, y, and then z or both widths. Row numbers and labels are skipped."""
    columns = list(itertools.zip_longest(*rows[:9], fillvalue=""))[: len(rows[0])]
    places = [place for place, column in enumerate(columns) if any(map(is_number, column))]
    first = [row[0] for row in rows if row]
    if len(places) in (3, 5) and first in ([str(n + start) for n in range(len(rows))] for start in (0, 1)):
        places = places[1:]
    if len(places) not in (2, 3, 4):
        raise InputError(
            f"line {table.rows[0].number}: has {len(places)} numbers and no header that names x_m and y_m; "
            "expected x,y or x,y,right width,left width"
        )
    roles = ["x", "y", "z"] if len(places) == 3 else ["x", "y", "right", "left"]
    return dict(zip(roles, map(_Column, places), strict=False))


def _values(table: Table, rows: list[list[str]], columns: dict[str, _Column], width: int) -> dict[str, Doubles]:
    """Each role's numbers. If there is a y column, a z column that is not all numbers is left out."""
    found = {role: np.empty(len(rows)) for role in columns}
    for index, (line, cells) in enumerate(zip(table.rows, rows, strict=True)):
        if len(cells) > width:
            raise InputError(f"line {line.number}: has {len(cells)} values, where the rows above have {width}")
        for role in list(found):
            place = columns[role].place
            cell = cells[place] if place < len(cells) else ""
            try:
                found[role][index] = value = table.number(cell, place)
                if not math.isfinite(value):
                    raise InputError(f"is {cell[:30]!r}, which is not a finite number")
            except InputError as error:
                if role != "z" or "y" not in found:
                    cause = f"{role} {error}" if cell else f"has no value for {role}"
                    raise InputError(f"line {line.number}: {cause}") from None
                del found[role]
    return found


def _convert_to_metres(values: dict[str, Doubles], columns: dict[str, _Column], notify: Notify) -> None:
    """Convert `values` in place. A column that names no unit has the unit of x."""
    usual = columns["x"].unit if "x" in columns else None
    converted: dict[str, list[str]] = {}
    for role in values:
        if _METRES_IN[unit := columns[role].unit or usual or "m"] != 1:
            values[role] = values[role] * _METRES_IN[unit]
            converted.setdefault(unit, []).append(role)
    for unit, roles in converted.items():
        notify(f"converted {', '.join(roles)} from {unit} to metres")


def _ground_axes(values: dict[str, Doubles], notify: Notify, *, is_named: bool) -> tuple[str, str]:
    """The two roles that span the ground. Game engines have y up, so y is the height if it varies less than z."""
    if "latitude" in values:
        return "longitude", "latitude"
    if "z" not in values:
        return "x", "y"
    if "y" in values:
        x, y, z = (np.ptp(values[axis]) for axis in "xyz")
        comes_back = abs(values["z"][-1] - values["z"][0]) < 0.9 * z  # as a lap's axis does, unlike a time
        if not (y < z if is_named else y < min(x, z) / 4 and comes_back):
            return "x", "y"
    notify("took y for the height, and x and z for the ground" if is_named else "took column 2 of 3 for the height")
    return "x", "z"


def _widths(values: dict[str, Doubles], lines: list[Line], scale: float) -> tuple[Doubles | None, list[str]]:
    """The widths to the right and the left, or None; and the roles of the columns that gave them."""
    roles: list[str] = [role for role in ("right", "left", "width", "half width") if role in values]
    if not roles:
        return None, []
    widths = np.column_stack([values[roles[0]], values[roles[-1]]]) / (2 if roles == ["width"] else 1)
    total = widths.sum(axis=1) * scale
    if (is_wrong := (widths < 0).any(axis=1) | (total < MIN_WIDTH) | (total > MAX_WIDTH)).any():
        right, left = widths[is_wrong.argmax()] * scale
        raise InputError(
            f"line {lines[is_wrong.argmax()].number}: the widths are {right:g} and {left:g}; neither may be negative, "
            f"and together they must be {MIN_WIDTH:g} to {MAX_WIDTH:g} m; --scale changes the track's size"
        )
    return widths, roles


def _cone_sides(
    rows: list[list[str]], values: dict[str, Doubles], columns: dict[str, _Column]
) -> tuple[NDArray[np.str_] | None, set[int]]:
    """Each cone's side ("left", "right" or ""), or None if the rows are not Formula Student cones; and its columns."""
    if "left" in values:
        flags = np.column_stack([values["left"], values["right"]])
        if not (np.isin(flags, (0, 1)).all() and (flags.sum(axis=1) < 2).mean() > 0.5):
            return None, set()
        sides = np.select([flags[:, 0] > flags[:, 1], flags[:, 0] < flags[:, 1]], ["left", "right"], "")
        return sides, {columns["left"].place, columns["right"].place}
    for place in range(len(rows[0])):
        if not is_number(rows[0][place]):
            tags = [re.sub("[^a-z]|cone", "", "".join(row[place : place + 1]).lower()) for row in rows]
            sides = np.array([_CONE_SIDES.get(tag, "") for tag in tags])
            if min((sides == "left").mean(), (sides == "right").mean()) > 0.25 and _are_two_rows(values, sides):
                return sides, {place}
    return None, set()


def _are_two_rows(values: dict[str, Doubles], sides: NDArray[np.str_]) -> bool:
    """Whether each side spans most of the lap, as cones do. Tags for turns or for coloured sectors seldom do."""
    spans = [
        np.ptp(values[axis][sides == side]) / np.ptp(values[axis])
        for axis in values
        for side in ("left", "right")
        if axis in ("x", "y")
    ]
    return min(spans, default=0) > 0.5
