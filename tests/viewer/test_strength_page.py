"""The strength dial and saved moves in the viewer, with a hosted game, by real clicks."""

from pathlib import Path

import pytest
from browsing import Server
from hosting import SMALL_PPO, starter
from playwright.sync_api import expect

import evoarena
from evoarena.players.recordings import read_recording

pytestmark = pytest.mark.slow


def test_a_person_sets_the_strength_lets_it_follow_their_results_and_saves_their_moves(tab):
    page, game = tab.page, starter("js", (r"Math.max\(4, PLAYERS\)", "1"), has_turns=True)
    evoarena.train(game, run="runs/coins", epochs=3, learner="gradient", settings=SMALL_PPO | {"parallel_episodes": 64})
    with Server("runs/coins") as server:
        tab.open(server.url)
        slider = page.get_by_role("slider", name="Strength")
        slider.click()
        halfway = tab.until(lambda: tab.frame and tab.frame["strength"] < 1 and tab.frame["strength"])
        assert halfway == pytest.approx(0.5, abs=0.05)
        tab.click("Play")
        page.get_by_label("Follow my results").check()
        tab.until(lambda: tab.frame["adapts"])
        tab.reload()
        expect(page.get_by_label("Follow my results")).to_be_checked()
        expect(page.get_by_role("button", name="Save my moves")).to_be_hidden()

        def move(steps):
            frame = tab.until(lambda: (seen := tab.frame)["steps"] == steps and seen["you"]["isAwaited"] and seen)
            option = frame["you"]["allowed"][0].index(True)
            tab.press(str(option))
            tab.until(lambda: tab.frame["steps"] > steps)
            return option

        move(0)
        tab.until(lambda: tab.frame["steps"] == 2)
        tab.click("Take back")
        taken = [move(steps) for steps in (0, 2, 4)]
        end = tab.until(lambda: tab.frame["isOver"] and tab.frame)
        assert end["winner"] is None or (
            (end["strength"] > halfway) == (end["winner"] == 0) and end["strength"] != halfway
        )
        with page.expect_download() as download:
            tab.click("Save my moves")
    saved = read_recording(Path(download.value.path()), evoarena.Env(game)._game.spec)
    assert saved.actions[:, 0].tolist() == taken and not saved.seats.any()
