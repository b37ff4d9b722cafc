"""Where each kart is on its track. The search walks from the kart's last station, so a track may cross itself."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, any_lane, floor, gather, maximum, where
from evoarena.kernels.maths import clip, length, one_if
from evoarena.worlds.kart.sim.wave_state import Body, Station, TrackPosition
from evoarena.worlds.kart.tracks.atlas import AtlasRow

_LONGEST_WALK = 12  # stations in a tick; more than one only around the inside of a hairpin


@inlined
def _read(station: Station, atlas: Floats, column: Lanes) -> None:
    station.x, station.y = gather(atlas, AtlasRow.X, column), gather(atlas, AtlasRow.Y, column)
    station.tangent_x, station.tangent_y = (
        gather(atlas, AtlasRow.TANGENT_X, column),
        gather(atlas, AtlasRow.TANGENT_Y, column),
    )
    station.left, station.right = gather(atlas, AtlasRow.LEFT, column), gather(atlas, AtlasRow.RIGHT, column)


@kernel
def read_stations(place: TrackPosition, atlas: Floats) -> None:
    """Fetch the stations on either side of each kart."""
    _read(place.behind, atlas, place.first + place.station)
    _read(place.ahead, atlas, place.first + place.station + 1.0)


@inlined
def _beyond(body: Body, station: Station) -> Lanes:
    return (body.x - station.x) * station.tangent_x + (body.y - station.y) * station.tangent_y


@inlined
def _interpolate(place: TrackPosition) -> None:
    here = place.here
    behind = place.behind
    ahead = place.ahead
    share = place.fraction
    here.x = behind.x + share * (ahead.x - behind.x)
    here.y = behind.y + share * (ahead.y - behind.y)
    here.left = behind.left + share * (ahead.left - behind.left)
    here.right = behind.right + share * (ahead.right - behind.right)
    x = behind.tangent_x + share * (ahead.tangent_x - behind.tangent_x)
    y = behind.tangent_y + share * (ahead.tangent_y - behind.tangent_y)
    scale = 1.0 / length(x, y)
    here.tangent_x, here.tangent_y = x * scale, y * scale


@kernel
def locate(place: TrackPosition, body: Body, atlas: Floats) -> None:
    """Bring each kart's place up to date with its body."""
    for _ in range(_LONGEST_WALK):
        step = one_if(_beyond(body, place.ahead) >= 0.0) - one_if(_beyond(body, place.behind) < 0.0)
        if not any_lane(abs(step) > 0.0):
            break
        station = place.station + step
        crossed = one_if(station >= place.stations) - one_if(station < 0.0)
        place.lap += crossed
        place.station = station - crossed * place.stations
        read_stations(place, atlas)
    past = _beyond(body, place.behind)
    place.fraction = clip(past / maximum(past - _beyond(body, place.ahead), 1e-6), 0.0, 1.0)
    _interpolate(place)
    here = place.here
    place.offset = (body.y - here.y) * here.tangent_x - (body.x - here.x) * here.tangent_y
    place.on_road = one_if((place.offset <= here.left) & (place.offset >= -here.right))


@inlined
def along_lap(place: TrackPosition) -> Lanes:
    """Each kart's distance from the start line."""
    return (place.station + place.fraction) * place.spacing


@inlined
def lead_of(place: TrackPosition, other: int) -> Lanes:
    """How far along the track another kart is ahead of each kart, the short way round."""
    whole = place.station[other] - place.station
    whole -= place.stations * floor(whole / place.stations + 0.5)
    return (whole + (place.fraction[other] - place.fraction)) * place.spacing


@inlined
def centreline_ahead(place: TrackPosition, body: Body, atlas: Floats, distance: Lanes) -> tuple[Lanes, Lanes]:
    """The centreline's point `distance` ahead, at most 120 m, in the kart's frame: forwards and leftwards."""
    stations = place.fraction + distance / place.spacing
    whole = floor(stations)
    column = place.first + place.station + whole
    share = stations - whole
    x, y = gather(atlas, AtlasRow.X, column), gather(atlas, AtlasRow.Y, column)
    x += share * (gather(atlas, AtlasRow.X, column + 1.0) - x) - body.x
    y += share * (gather(atlas, AtlasRow.Y, column + 1.0) - y) - body.y
    return x * body.heading_x + y * body.heading_y, y * body.heading_x - x * body.heading_y


@kernel
def put_back(body: Body, place: TrackPosition, karts: Mask) -> None:
    """Stand some karts on the centreline where they are, facing the right way."""
    body.x, body.y = where(karts, place.here.x, body.x), where(karts, place.here.y, body.y)
    body.vx, body.vy = where(karts, 0.0, body.vx), where(karts, 0.0, body.vy)
    body.heading_x = where(karts, place.here.tangent_x, body.heading_x)
    body.heading_y = where(karts, place.here.tangent_y, body.heading_y)
    body.yaw_rate = where(karts, 0.0, body.yaw_rate)
    body.inverted_ticks = where(karts, 0.0, body.inverted_ticks)
