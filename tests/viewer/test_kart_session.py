import base64
import json
import os
import shutil
import sys
import time

import pytest
from support import circle, train

from evoarena import InputError
from evoarena.viewer.following import Follower
from evoarena.viewer.kart.session import KartSession
from evoarena.viewer.library import Library
from evoarena.viewer.stream import parse_command
from evoarena.viewer.trainer import Trainer, Training


class Page:
    """A session without a server. Each call gives the messages that it caused, by type."""

    def __init__(self, root, tracks=()):
        self.trainer = Trainer()
        self.session = KartSession(Library(root, None, tracks, 0), self.trainer)

    def send(self, kind, **fields):
        self.session.handle(parse_command(json.dumps({"type": kind, **fields}), self.session))
        return self._messages()

    def poll(self):
        self.session.poll()
        return self._messages()

    def _messages(self):
        messages = {message["type"]: message for message in self.session.outbox}
        self.session.outbox.clear()
        return messages


def names(messages):
    return [entrant["name"] for entrant in messages["entrants"]["entrants"]]


@pytest.fixture
def root(runs, tmp_path):
    """A runs folder to change, with three epochs of kart/a."""
    shutil.copytree(runs / "kart/&lt;b&gt; &amp; co", tmp_path / "kart/a")
    return tmp_path


def test_a_thinned_epoch_races_again_and_a_new_page_gets_the_nearest(root):
    page, entries = Page(root), [{"run": "kart/a", "epoch": 1}]
    page.send("race", entries=entries)
    (root / "kart/a/epoch_0001.chk").unlink()
    for human in (True, False):
        assert names(page.send("race", entries=entries, human=human))[0] == "Epoch 1"
    anew = Page(root).send("race", entries=entries)
    assert "epoch 2 races in place of epoch 1" in anew["notice"]["text"]
    assert anew["order"]["order"]["entries"] == [{"run": "kart/a", "epoch": 2}]
    with pytest.raises(InputError, match="no checkpoint of epoch 9"):
        page.send("race", entries=[{"run": "kart/a", "epoch": 9}])


def test_epochs_of_different_runs_are_named_apart(root):
    shutil.copytree(root / "kart/a", root / "kart/b")
    entries = [{"run": run, "epoch": 3} for run in ("kart/a", "kart/b")]
    assert names(Page(root).send("race", entries=entries)) == ["Epoch 3 of a", "Epoch 3 of b"]


def test_a_person_keeps_their_kart_while_the_population_around_them_is_renewed(root):
    page, grid = Page(root), [*(f"Member {n}" for n in range(1, 8)), "You"]
    assert names(page.send("race", follow="kart/a", human=True)) == grid
    train(root / "kart/a", epochs=4)
    renewed = page.poll()
    assert (names(renewed), renewed["entrants"]["entrants"][0]["epoch"], "race" in renewed) == (grid, 4, False)


def test_a_recording_outlasts_many_renewals_and_keeps_only_the_newest_networks(root):
    page = Page(root)
    page.send("race", follow="kart/a")
    for renewal in range(40):
        for _ in range(10):
            page.session.step()
        newest, renamed = root / "kart/a/epoch_0003.chk", root / "hidden"
        newest.rename(renamed) if renewal % 2 == 0 else renamed.rename(newest)
        assert "entrants" in page.poll()
    recording = page.session.recording()
    assert recording.frames()[0]["time"] == 0
    assert [bool(lineup["network"]) for lineup in recording.opening["lineups"]] == [False] * 11 + [True] * 30


def test_a_karts_figures_stand_still_from_its_finish(tmp_path):
    page = Page(tmp_path, [circle(40)])
    page.send("race", entries=[{"agent": "champion"}], laps=1)
    page.send("watch", kart=0, mind=True)

    def figures_after(steps):
        for _ in range(steps):
            page.session.step()
        frame = page.session.frame()
        names = "finish", "laps", "lapTime", "lastLap", "bestLap", "correct", "wrong", "distance"
        return {name: frame["karts"][0][name] for name in names} | frame["mind"]["fitness"]

    at_finish = next(figures for _ in range(2000) if (figures := figures_after(1))["finish"])
    assert at_finish["bestLap"] == pytest.approx(at_finish["finish"], abs=0.01)
    assert figures_after(1500) == at_finish


def test_the_teacher_laps_until_a_run_has_a_population_and_a_deleted_run_is_let_go(root):
    for checkpoint in root.glob("kart/a/*.chk"):
        checkpoint.unlink()
    page = Page(root)
    assert names(page.send("race", follow="kart/a")) == ["Teacher"]
    train(root / "kart/a", epochs=1)
    assert names(page.poll())[0] == "Member 1"
    shutil.rmtree(root / "kart/a")
    assert "no longer on the disk" in page.poll()["notice"]["text"]


def test_a_run_can_be_followed_from_its_start_and_is_gone_if_it_is_stopped_before_it_begins(tmp_path):
    page = Page(tmp_path)
    run = page.send("train", minutes=1)["catalogue"]["training"]
    page.send("race", entries=[{"agent": "champion"}])
    page.send("race", follow=run)
    page.trainer.close()
    after = page.poll()
    assert (after["gone"]["run"], after["catalogue"]["training"], after["catalogue"]["runs"]) == (run, None, [])
    assert "no new run" in after["notice"]["text"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (
            "os.kill(os.getpid(), 9)",
            "Training broke off with status 9" if sys.platform == "win32" else "Training was killed by signal 9",
        ),
        ("sys.exit(1)", "Training broke off with status 1"),
        ("sys.exit('Error: the disk is full')", "Training failed: the disk is full"),
        ("1 / 0", "Training failed: ZeroDivisionError"),
    ],
)
def test_a_training_that_breaks_off_gives_the_cause_until_the_run_goes_on(root, ending, cause):
    trainer, run = Trainer(), root / "kart/a"
    program = f"import os, sys; print('epoch 3  0:59 left', file=sys.stderr); {ending}"
    trainer._latest = Training(run, [sys.executable, "-S", "-c", program])
    trainer._latest.wait()
    follower = Follower("kart/a", run, trainer, ["epoch"])
    news = follower.news()
    assert (news["state"], news["failure"][: len(cause)]) == ("stopped", cause)
    os.utime(run / "run.csv", (time.time() + 1,) * 2)
    news = follower.news()
    assert (news["state"], news["failure"]) == ("elsewhere", None)


def test_a_run_with_slow_epochs_is_not_called_stopped_between_them(tmp_path):
    (file := tmp_path / "run.csv").write_text("epoch,seconds\n1,25\n2,50\n")
    for age, state in {20: "elsewhere", 200: "stopped"}.items():
        os.utime(file, (time.time() - age,) * 2)
        assert Follower("slow", tmp_path, Trainer(), []).news()["state"] == state


def test_tracks_of_one_name_are_all_offered_and_an_unknown_one_is_not_replaced_in_silence(tmp_path):
    train(tmp_path / "own", epochs=1, tracks=circle(60))
    page = Page(tmp_path, [circle(80), circle(100), "meadow"])
    started = page.send("race", follow="own")
    assert started["catalogue"]["tracks"][:4] == ["circle (3)", "circle", "circle (2)", "meadow"]
    assert started["race"]["track"]["length"] == pytest.approx(circle(60).length)
    moved = page.send("race", entries=[{}], track="circle (3)")
    assert "no track 'circle (3)'" in moved["notice"]["text"]
    assert moved["order"]["order"]["track"] == moved["race"]["track"]["name"] == "circle"


def test_an_uploaded_map_races_and_says_once_what_was_guessed(tmp_path):
    corners = [(48, 11), (48, 11.003), (48.002, 11.003), (48.002, 11), (48, 11)]
    points = "".join(f'<trkpt lat="{lat}" lon="{lon}"/>' for lat, lon in corners)
    geojson = json.dumps({"type": "LineString", "coordinates": [corner[::-1] for corner in corners]})
    page = Page(tmp_path)
    for name, text in {"a.gpx": f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>", "a.geojson": geojson}.items():
        upload = {"name": name, "base64": base64.b64encode(text.encode()).decode()}
        first, again = (page.send("race", track=upload, entries=[{}]) for _ in range(2))
        assert first["race"]["track"]["length"] == pytest.approx(890, rel=0.1)
        assert (first["notice"]["text"].startswith(name), "notice" in again) == (True, False)


def test_an_upload_that_is_no_text_is_named(tmp_path):
    with pytest.raises(InputError, match=r"map\.png: is a PNG"):
        Page(tmp_path).send("race", track={"name": "map.png", "base64": base64.b64encode(b"\x89PNG").decode()})


def test_all_drive_the_car_that_was_named(tmp_path):
    (car := tmp_path / "car.toml").write_text("top_speed = 55")
    page = Page(tmp_path)
    page.session = KartSession(Library(tmp_path, None, (), 0, car=car), page.trainer)
    assert page.send("race", entries=[{"agent": "racer"}])["race"]["car"]["top_speed"] == 55
    assert "not trained for this car" in page.send("race", entries=[{"agent": "champion"}])["notice"]["text"]
