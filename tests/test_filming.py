import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from runtimes import need
from support import EXAMPLES, FIXTURES

import evoarena
from evoarena import InputError

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("racer", {"difficulty": "easy"}),
        (FIXTURES / "kart-run-v1", {}),
        (EXAMPLES / "sumo.py", {"against": "random"}),
        (EXAMPLES / "memory.py", {}),  # which draws nothing
        (FIXTURES / "pods-replay-v1.jsonl.gz", {}),
        (FIXTURES / "life-run-v1", {"ticks": 30}),
        ("lightbot", {"board": "porch", "program": "main: F F X L F"}),
    ],
    ids=lambda value: "" if isinstance(value, dict) else Path(value).name,
)
def test_every_world_makes_a_gif_that_moves(target, options):
    evoarena.record(target, out="a.gif", seconds=1.5, **options)
    with Image.open("a.gif") as gif:
        frames = [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    assert len(frames) > 1
    assert len(np.unique(frames[0][0].reshape(-1, 3), axis=0)) > 5
    assert (frames[0][0] != frames[-1][0]).any()
    assert sum(duration for _, duration in frames[:-1]) < 1500


def test_a_page_of_the_users_is_not_replaced():
    Path("game.html").write_text("<h1>My game</h1>")
    with pytest.raises(InputError, match="not written by evoarena"):
        evoarena.record("racer", out="game.html")


def test_a_recording_that_is_cut_short_says_so():
    evoarena.record("racer", out="a.gif", seconds=0.2, notify=(notices := []).append)
    assert "ends after 0.2 s" in notices[0]


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("racer", {"out": "a.mp4"}, r"\.html or \.gif"),
        ("racer", {"seconds": 500}, "up to 120"),
        ("racer", {"difficulty": "brutal"}, "easy, medium"),
        ("racer", {"laps": 0}, "1 to 100 laps"),
        ("champion", {"difficulty": "easy"}, "does not apply"),
        ("life", {"out": "a.html"}, "only as a GIF"),
        (EXAMPLES / "sumo.py", {"against": "nobody"}, "no opponent 'nobody'"),
        ("no-such-run", {}, "no such agent or run"),
        ("racer", {"track": "track.gif", "out": "track.gif"}, "also what this command reads"),
    ],
)
def test_what_cannot_be_recorded_is_refused(target, options, cause):
    shutil.copy(__file__, "track.gif")
    with pytest.raises(InputError, match=cause):
        evoarena.record(target, **{"out": "a.gif"} | options)
    assert sorted(path.name for path in Path().iterdir()) == ["track.gif"]


def test_an_adapter_is_taken_for_a_game_and_not_for_an_agent():
    need("node")
    evoarena.record(EXAMPLES / "web/arena/adapter.mjs", out="arena.gif", seconds=0.5)
    with Image.open("arena.gif") as picture:
        assert picture.n_frames > 1
