"""Files from other tools: each gives its own lap, or says what is amiss."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import TINY_FLAGS
from typer.testing import CliRunner

from evoarena import InputError, kart
from evoarena.cli import app
from evoarena.worlds.kart.tracks.generator import BUILT_IN
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run

ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
X, Y, TWO = 80 * np.cos(ANGLES), 50 * np.sin(ANGLES), np.full(48, 2)
LAP = 413.9
PLACES = np.column_stack([10 + X / 71_696, 50 + Y / 111_229]).tolist()  # metres in a degree at 50° north
FINGER = [(0, 0), (90, 0), (92, 2.5), (90, 5), (30, 5), (30, 40), (-20, 40), (-20, 0)]


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


def load(text, **options):
    Path("lap").write_text(text)
    (track,) = kart.load_tracks("lap", notify=(notices := []).append, **options)
    return track, "\n".join(notices)


def gpx(places):
    points = "".join(f'<trkpt lat="{lat}" lon="{lon}"><ele>9</ele></trkpt>' for lon, lat in places)
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'


def geojson(*lines, kind="LineString"):
    return json.dumps({"features": [{"geometry": {"type": kind, "coordinates": line}} for line in lines]})


def kml(*placemarks):
    namespaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f"<kml {namespaces}>{''.join(f'<Placemark>{placemark}</Placemark>' for placemark in placemarks)}</kml>"


def gx_track(places):
    fixes = "".join(f"<when>2026-05-01T10:00:00Z</when><gx:coord>{lon} {lat} 9</gx:coord>" for lon, lat in places)
    return f"<gx:Track>{fixes}<gx:coord/></gx:Track>"


OVALS = {  # the text, the road's width, and part of the notices
    "TUM's reference line": (
        table("# x_ref_m,y_ref_m,width_right_m,width_left_m,alpha_m", X, Y, *[TWO] * 3),
        4,
        "'alpha_m'",
    ),
    "distances to the edges": (table("x_m,y_m,d_right,d_left", X, Y, TWO, TWO), 4, None),
    "unknown widths": (table("x,y,a,b", X, Y, TWO, TWO), 10, "ignored 'a', 'b'"),
    "feet": (table("x_ft,y_ft,width", X / 0.3048, Y / 0.3048, TWO * 10), 6.096, "x, y, width from ft"),
    "a row of units": (table("x,y,width\nmm,mm,m", X * 1000, Y * 1000, TWO * 2), 4, "x, y from mm"),
    "y up": (table("x,y,z", X, Y / 20, Y), 10, "took y for the height"),
    "y up, unnamed": (table("", X, Y / 20, Y), 10, "column 2 of 3 for the height"),
    "z up": (table("x,y,z", X, Y, Y / 20), 10, "ignored 'z'"),
    "a third column": (table("", X, Y, ANGLES * 900), 10, "ignored 'column 3'"),
    "numbered rows": (table("", range(48), X, Y), 10, "ignored 'column 1'"),
    "left and right turns": (table("x,y,turn", X, Y, ["left"] * 24 + ["right"] * 24), 10, "ignored 'turn'"),
    "degrees": (table("lon,lat,width", *zip(*PLACES, strict=True), TWO * 2), 4, None),
    "GPX": (gpx(PLACES), 10, "10 m wide"),
    "GPX of several laps": (gpx(PLACES[:1] * 5 + PLACES * 2 + PLACES[:9]), 10, "only one lap of 414 m"),
    "GeoJSON polygon": (geojson([PLACES + PLACES[:1]], kind="Polygon"), 10, "10 m wide"),
    "GeoJSON in pieces": (
        geojson(PLACES[:31], (PLACES[40:] + PLACES[:1])[::-1], PLACES[30:41], [[10, 50], [10.0001, 50]]),
        10,
        "has 4 lines",
    ),
    "KML": (f"<kml><coordinates>{' '.join(f'{x},{y},0' for x, y in PLACES)}</coordinates></kml>", 10, "10 m wide"),
    "KML's gx:Track": (kml(gx_track(PLACES)), 10, "10 m wide"),
    "KML's gx:MultiTrack": (
        kml(f"<gx:MultiTrack>{gx_track(PLACES[:20])}{gx_track(PLACES[20:])}</gx:MultiTrack>"),
        10,
        "10 m wide",
    ),
}


@pytest.mark.parametrize("name", OVALS)
def test_the_oval_is_the_same_in_every_form(name):
    text, width, notice = OVALS[name]
    track, said = load(text)
    assert track.length == pytest.approx(LAP, abs=0.5) and track.left + track.right == pytest.approx(width)
    assert track.curvature.min() > 0
    assert notice in said if notice else not said


def degrees(points):
    return (np.array(points) / [71_696, 111_229] + [10, 50]).tolist()


OVAL = np.column_stack([X, Y]).tolist()
PADDOCK = [(150, -120), (135, -90), (120, -60), (105, -35), (92, -15)]
PIT_EXIT = [(x + 12 - 2 * n, y) for n, (x, y) in enumerate(OVAL[:6])]
PIT_ENTRY = [(x, -y) for x, y in PIT_EXIT[:0:-1]]
OUT_LAP, IN_LAP = PIT_EXIT + OVAL[6:], OVAL[:-5] + PIT_ENTRY
SESSIONS = {
    "from the paddock": PADDOCK + OVAL * 3,
    "from the paddock, for little more than a lap": PADDOCK + OVAL + OVAL[:8],
    "back to the paddock": PADDOCK + OVAL * 2 + PADDOCK[::-1],
    "an out lap and an in lap": OUT_LAP + IN_LAP,
    "with a pit stop": OUT_LAP + OVAL + IN_LAP + OUT_LAP + OVAL + IN_LAP,
}


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("name", SESSIONS)
def test_a_recorded_session_gives_one_flying_lap(name, noise):
    points = SESSIONS[name] + np.random.default_rng(0).normal(0, noise, (len(SESSIONS[name]), 2))
    track, said = load(gpx(degrees(points)))
    assert track.length == pytest.approx(LAP, abs=0.5 + 5 * noise)
    assert np.ptp(track.centre, axis=0) == pytest.approx([160, 100], abs=0.5 + 5 * noise)
    assert "only one lap" in said


def test_a_recording_that_begins_on_the_track_keeps_its_start():
    track, _ = load(gpx(PLACES * 4))
    assert track.centre[0] == pytest.approx([80, 0], abs=0.5)


def test_a_lap_with_two_roads_side_by_side_is_kept_whole():
    turns = np.linspace(0, 4 * np.pi, 300, endpoint=False) + 1
    radius = 100 + 60 * np.cos(turns / 2)  # a loop within a loop, which cross at a shallow angle
    points = np.column_stack([radius * np.cos(turns), radius * np.sin(turns)])
    track, said = load(gpx(degrees(points)))
    assert track.length == pytest.approx(np.hypot(*(points - np.roll(points, 1, axis=0)).T).sum(), rel=0.01)
    assert "only one lap" not in said


BACK, FRONT = degrees(OVAL[6:43]), degrees(OVAL[42:] + OVAL[:7])
PIT_LANE = [FRONT[0], *degrees([(72, -36), (86, -12), (86, 12), (72, 36)]), FRONT[-1]]


@pytest.mark.parametrize("tags", [{"name": "Pit Lane"}, {"tags": {"raceway": "pit_lane"}}, {"Name": "Boxengasse"}, {}])
def test_the_lap_passes_the_pit_lane_by(tags):
    ways = [(BACK, None), (PIT_LANE, tags), (FRONT, {"name": "Pit Straight"})]
    features = [{"properties": own, "geometry": {"type": "LineString", "coordinates": line}} for line, own in ways]
    track, said = load(json.dumps({"features": features}))
    assert track.length == pytest.approx(LAP, abs=0.5)
    assert ("left out the pit lane" if tags else "bends more for a pit lane") in said


def test_a_pit_lane_is_known_by_its_name_in_kml():
    track, said = load(kml(gx_track(BACK), f"<name>Pit lane</name>{gx_track(PIT_LANE)}", gx_track(FRONT)))
    assert track.length == pytest.approx(LAP, abs=0.5)
    assert "left out the pit lane: 'Pit lane'" in said


CONES = [np.concatenate([38 * wave(ANGLES), 42 * wave(ANGLES + 0.05)]) for wave in (np.cos, np.sin)]
IS_LEFT = np.repeat([1, 0], 48)


@pytest.mark.parametrize(
    "text",
    [
        table("tag,x,y", np.where(IS_LEFT, "blue", "yellow"), *CONES) + "\nbig_orange,40,1",
        table("X,Y,right,left", *CONES, 1 - IS_LEFT, IS_LEFT),
    ],
    ids=["tags", "flags"],
)
def test_cones_give_their_midline(text):
    track, said = load(text)
    assert np.hypot(*track.centre.T) == pytest.approx(40, abs=0.05) and "cones" in said
    assert track.left + track.right == pytest.approx(4, abs=0.05)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("x,y", *CONES), "more than once"),
        (table("tag,x,y", ["blue", "yellow"] * 48, *np.random.default_rng(0).permutation(CONES, axis=1)), "cones"),
        (table("x_px,y_px", X, Y), "header is not understood: line 1, 'x_px,y_px'"),
        (table("x,y\nchains,chains", X, Y), "units such as m or ft"),
        (table("x,y,width", X / 10, Y / 10, TWO / 4), "line 2: .*--scale"),
        (table("x,y", *zip(*PLACES, strict=True)), "lat and lon"),
        (geojson([[500_000, 5_400_000]] * 3), "expected degrees"),
        ('{"format": "evoarena-agent"}', "no line to race on"),
        ("1,2\n" * 400_001, "limit of 400,000"),
        ("<svg/>", "SVG picture"),
        ('<!DOCTYPE gpx [<!ENTITY a "b">]><gpx/>', "entities"),
    ],
    ids=lambda value: value[:20],
)
def test_what_would_be_another_lap_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_an_open_road_is_closed_with_a_notice():
    assert "open: it ends 160 m from its start" in load(table("x,y", X[:25], Y[:25]))[1]
    assert "open" not in load("0,0\n180,0\n220,90\n40,140")[1]


def test_rounding_is_told_and_a_ruined_lap_is_refused_with_a_scale_that_keeps_it():
    text = table("x,y,width", *zip(*FINGER, strict=True), [2.2] * 8)
    with pytest.raises(InputError, match=r"would change the lap from 301 m .* --scale \d+ keeps") as refusal:
        load(text)
    scale = int(str(refusal.value).split("--scale ")[1].split()[0])
    track, said = load(text, scale=scale)
    assert track.length == pytest.approx(301 * scale, rel=0.021) and not said
    assert track.left + track.right == pytest.approx(2.2 * scale)
    assert "changed the lap from 400 m" in load("0,0,9,9\n100,0,9,9\n100,100,9,9\n0,100,9,9")[1]


@pytest.mark.parametrize(("sources", "scale"), [("meadow", 0), ("meadow", -1), ("meadow", float("nan")), ((), 2)])
def test_a_scale_that_cannot_apply_is_refused(sources, scale):
    with pytest.raises(InputError, match="--scale"):
        kart.load_tracks(sources, scale=scale)


def test_a_built_in_track_scales_too():
    assert kart.load_tracks("meadow", scale=2)[0].length == pytest.approx(
        2 * kart.load_tracks("meadow")[0].length, 1e-3
    )


def test_real_circuits_need_no_notice(shared):
    assert len(kart.load_tracks([shared / "kart/circuits", *BUILT_IN], notify=pytest.fail)) == 26


def test_the_commands_scale_and_show_notices():
    Path("model.csv").write_text(table("x,y,speed", X / 10, Y / 10, TWO))
    for command in (["eval", "teacher", "--laps=1"], ["train", "--run=run", "--epochs=1", "--workers=1", *TINY_FLAGS]):
        result = CliRunner().invoke(app, ["kart", *command, "--track=model.csv", "--scale=10", "--json"])
        assert result.exit_code == 0 and "model.csv: ignored 'speed'" in result.stderr
    assert tracks_of_run(Path("run"))[0].length == pytest.approx(LAP, abs=0.5)
