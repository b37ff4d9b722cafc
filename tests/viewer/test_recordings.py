import json
from pathlib import Path

import pytest
from browsing import Server, Tab
from playwright.sync_api import expect
from support import FIXTURES, train

import evoarena

pytestmark = pytest.mark.slow


@pytest.fixture
def watch(browser):
    """Opens a recording from the disk. It must ask for nothing else."""
    tab, opened = Tab(browser, 1024, 768), []

    def open_file(path):
        tab.page.goto(uri := Path(path).resolve().as_uri())
        opened.append(uri)
        tab.page.get_by_label("Time").wait_for()
        assert " of " in tab.page.locator(".transport").inner_text()  # or the scrubber has yet to find its place
        return tab

    yield open_file
    tab.page.close()
    assert (tab.problems, tab.requests) == ([], opened)


def scrub(tab, share):
    slider = tab.page.get_by_label("Time")
    slider.click(position={"x": max(share * slider.bounding_box()["width"] - 1, 1), "y": 4})


def saved(tab, path):
    with tab.page.expect_download() as download:
        tab.click("Save")
    download.value.save_as(path)
    return path


def test_a_race_of_eight_plays_from_the_disk_with_a_scrubber_and_a_mind(watch):
    evoarena.record("champion", out="race.html")
    assert Path("race.html").stat().st_size < 5e6
    tab = watch("race.html")
    expect(tab.page.locator(".standing .name")).to_have_text(["Teacher"] * 2 + ["Champion"] * 6)
    tab.until(lambda: int(tab.page.locator(".pace").inner_text() or 0) > 20)
    tab.click("Pause")
    scrub(tab, 1)
    expect(tab.page.locator(".results tbody tr")).to_have_count(8)
    scrub(tab, 0.7)
    expect(tab.page.locator(".results")).to_be_hidden()
    expect(tab.page.locator(".dashboard")).to_contain_text("2/2")
    tab.press("m")
    expect(tab.page.locator(".mind-panel")).to_contain_text("40 → 20 → LSTM 20 → 12")
    assert tab.cut_off() == []


def test_names_stay_text_in_a_recording(watch):
    name = "</title></script><img src=x onerror=alert(1)>"
    trace = next(evoarena.pods.replay(FIXTURES / "pods-replay-v1.jsonl.gz")) | {"bots": [name, "b"]}
    Path("game.jsonl").write_text(json.dumps(trace))
    evoarena.record("game.jsonl", out="pods.html")
    tab = watch("pods.html")
    expect(tab.page.locator(".team b").first).to_have_text(name)
    assert tab.page.title() == f"{name} against b"
    scrub(tab, 1)
    expect(tab.page.locator(".banner")).to_contain_text("Winner")


def test_the_viewer_saves_the_race_and_the_pod_game_that_are_on(tab, server, watch):
    tab.visit(server, "Racers").click("Start the race")
    tab.until(lambda: tab.frame["watched"] == 7 and len(tab.got("race")) > 1 and tab.frame["tick"] > 60)
    tab.press("p")
    race = saved(tab, "race.html")
    tab.go("Pods").until(lambda: sum(len(frame["turns"]) for frame in tab.got("frame")) > 5)
    pods = saved(tab, "pods.html")
    tab.page.goto("about:blank")
    expect(watch(race).page.locator(".standing.watched .name")).to_have_text("You")
    expect(watch(pods).page.locator(".team b")).to_have_text(["champion", "genetic"])


def test_a_race_saved_during_training_is_whole_and_shows_each_network_in_its_time(tab, watch, tmp_path):
    train(tmp_path / "runs/growing", epochs=1)
    with Server("--runs", tmp_path / "runs") as server:
        tab.visit(server, "growing").until(lambda: tab.frame and tab.frame["tick"] > 180)
        tab.click("Pause")
        train(tmp_path / "runs/growing", epochs=2)
        tab.until(lambda: tab.got("entrants")[-1]["entrants"][0]["epoch"] == 2)
        renewed_at = tab.frame["tick"]
        tab.click("Pause")
        tab.until(lambda: tab.frame["tick"] > renewed_at + 60)
        file = saved(tab, "race.html")
        tab.page.goto("about:blank")
    replay = watch(file)
    expect(replay.page.get_by_label("Time")).to_have_attribute("min", "0")
    replay.click("Mind")
    for share, epoch in [(1, "2"), (0, "1")]:
        scrub(replay, share)
        expect(replay.page.locator(".facts dd").first).to_have_text(epoch)


def test_a_persons_episode_is_saved_as_it_was_played_and_goes_on(tab, game_runs, watch):
    def move(column):
        steps = tab.until(lambda: tab.frame["you"] and tab.frame["you"]["isAwaited"] and tab.frame)["steps"]
        tab.press(column)
        return tab.until(lambda: tab.frame["steps"] == steps + 2 and tab.frame)

    with Server("--runs", game_runs) as server:
        tab.visit(server, "four").until(lambda: tab.frame)
        tab.press("Enter")
        before = move("3")
        file = saved(tab, "four.html")
        tab.drawn()
        assert (tab.frame["steps"], tab.frame["picture"]) == (before["steps"], before["picture"])
        move("4")
        tab.page.goto("about:blank")
    replay = watch(file)
    expect(replay.page.locator(".outcome")).to_have_text("Step 2")
    expect(replay.page.locator(".sidebar")).to_contain_text("You")
    replay.press("ArrowLeft", "m")
    expect(replay.page.locator(".outcome")).to_have_text("Step 1")
    expect(replay.page.locator(".mind-panel")).to_contain_text("21 → 24 → 7")
