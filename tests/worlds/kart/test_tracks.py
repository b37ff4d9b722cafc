from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoarena import InputError, kart
from evoarena.worlds.kart.tracks.track_files import parse_track

ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
ROWS = [[f"{150 * np.cos(a):.3f}", f"{90 * np.sin(a):.3f}", "4.5", f"{6 + np.sin(a):.2f}"] for a in ANGLES]
HEADER = ["x_m", "y_m", "w_tr_right_m", "w_tr_left_m"]


def text(rows, mark=",", end="\n"):
    return "".join(mark.join(row) + end for row in rows)


def load(content):
    Path("oval.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    (track,) = kart.load_tracks("oval.csv")
    return track


PLAIN = text([HEADER, *ROWS])
VARIANTS = {
    "comment header": "# " + PLAIN,
    "no header": text(ROWS),
    "BOM": PLAIN.encode("utf-8-sig"),
    "BOM and no header": text(ROWS).encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "CRLF": text([HEADER, *ROWS], end="\r\n"),
    "tabs": text([HEADER, *ROWS], "\t"),
    "spaces": "# " + text([HEADER, *ROWS], "  "),
    "semicolons and decimal commas": text([HEADER, *ROWS], ";").replace(".", ","),
    "quoted decimal commas": text([[f'"{cell}"'.replace(".", ",") for cell in row] for row in [HEADER, *ROWS]]),
    "title": "Nürburgring, 2024\n\n".encode("cp1252") + PLAIN.encode(),
    "title of numbers": "2024,12\n" + PLAIN,
    "header case": PLAIN.upper(),
    "column order": text([row[::-1] for row in [HEADER, *ROWS]]),
    "friendly header": text([["X (m)", "Y (m)", "Right width", "Left width"], *ROWS]),
    "index column": text([["", *HEADER], *([str(n), *row] for n, row in enumerate(ROWS))]),
    "blank rows": "\n" + text([HEADER, *ROWS], end="\n,,,\n \n"),
    "trailing commas": text([HEADER, *ROWS], end=",\n"),
    "repeated point": text([HEADER, *ROWS[:9], *ROWS[8:]]),
    "closing point": text([HEADER, *ROWS, ROWS[0]]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ordinary_files_all_give_the_same_track(variant):
    track, expected = load(VARIANTS[variant]), load(PLAIN)
    for part in ("centre", "left", "right"):
        assert np.array_equal(getattr(track, part), getattr(expected, part))


def test_the_road_follows_the_file():
    track = load(PLAIN)
    assert np.abs(np.hypot(*(track.centre / [150, 90]).T) - 1).max() < 1e-3
    assert (track.name, track.centre[0].tolist(), set(track.right.round(6)), track.left[0]) == (
        "oval",
        [150, 0],
        {4.5},
        6,
    )


def test_a_file_of_only_x_and_y_gets_the_default_width():
    track = load(text(row[:2] for row in ROWS))
    assert track.left + track.right == pytest.approx(10)


def test_map_coordinates_drive_like_local_ones():
    moved = load(text([f"{float(x) + 512_000:.3f}", f"{float(y) + 5_400_000:.3f}", *rest] for x, y, *rest in ROWS))
    laps = [kart.evaluate("teacher", track=track).best_lap_s for track in (moved, load(PLAIN))]
    assert laps[0] == pytest.approx(laps[1], abs=0.01)


def with_row(row):
    return text([HEADER, *ROWS[:3], row.split(","), *ROWS[4:]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (text([HEADER]), "no rows of numbers"),
        ("hello\n", "line 1: expected numbers"),
        (with_row("nan,1,5,5"), "line 5: x is 'nan'"),
        (with_row("1,1e999,5,5"), "line 5: y is '1e999'"),
        (with_row("1,two,5,5"), "line 5: y is 'two'"),
        (with_row("#DIV/0!,2,5,5"), "line 5: x is '#DIV/0!'"),
        (with_row("1,2,5"), "line 5: has no value for left"),
        (with_row("1,5,2,5,5,5"), "line 5: has 6 values"),
        (with_row("1,2,-1,5"), "line 5: the widths are -1 and 5"),
        (with_row("1,2,0,0"), "line 5: the widths are 0 and 0"),
        ("oops,1,5,5\n" + text(ROWS), "line 1: x is 'oops'"),
        (text(row + row[:2] for row in ROWS), "line 1: has 6 numbers"),
        (text([["x", "y", "left"], *ROWS]), "line 1: the header needs both"),
        (text([ROWS[0]] * 9), "at least 3 distinct points"),
        (text([str(n * 50), str(n * 20)] for n in range(9)), "along one line"),
        ("0,0\n1,0\n0,1\n", "in metres"),
        ("0,0\n1e300,0\n0,1e300\n", "in metres"),
        ("0,0,40,40\n40,0,40,40\n0,40,40,40\n", "too tight"),
        (b"1,2\n" * 2_000_000, "larger than the limit of 4 MB"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_faulty_file_is_refused_with_its_place(content, message):
    with pytest.raises(InputError, match=f"oval.csv: .*{message}"):
        load(content)


@given(st.lists(st.tuples(st.integers(-400, 400), st.integers(-400, 400)), max_size=9))
def test_any_points_give_a_clear_error_or_a_track_that_can_be_simulated(points):
    try:
        track = parse_track(text([str(x), str(y)] for x, y in points), source="any")
    except InputError as error:
        assert str(error).startswith("any: ")
    else:
        assert kart.evaluate("teacher", track=track, laps=1).seconds > 0


def test_a_folder_gives_its_tracks_in_order():
    Path("tracks").mkdir()
    for name in ("b.CSV", "a.csv", "LICENSE.txt", "._a.csv"):
        Path("tracks", name).write_text(PLAIN if name[0] in "ab" else "words")
    assert [track.name for track in kart.load_tracks(["tracks", "meadow"])] == ["a", "b", "meadow"]
    with pytest.raises(InputError, match="did you mean 'meadow'"):
        kart.load_tracks("medow")


def test_generated_tracks_repeat_and_vary():
    tracks = [kart.generate_track(seed) for seed in range(30)]
    assert np.array_equal(tracks[4].centre, kart.generate_track(4).centre)
    widths = np.concatenate([track.left + track.right for track in tracks])
    assert 7 - 1e-9 <= widths.min() < 7.5 and 19.5 < widths.max() <= 20 + 1e-9
    assert {round(track.curvature.sum() * track.spacing / (2 * np.pi)) for track in tracks} == {-1, 1}
    assert all((np.abs(track.curvature) < 1e-3).mean() > 0.3 for track in tracks)
    assert sum(np.abs(track.curvature).max() > 1 / 15 for track in tracks) > 20
