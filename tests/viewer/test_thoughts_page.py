"""The examples, and what a search thinks, by real clicks."""

import pytest
from browsing import Server
from playwright.sync_api import expect

from evoarena.games.loading import game_of
from evoarena.viewer.examples import EXAMPLES, example_agent

pytestmark = pytest.mark.slow


def awaited(tab, steps):
    def frame_if_awaited():
        frame = tab.frame
        return frame and frame["steps"] == steps and frame["you"] and frame["you"]["isAwaited"] and frame

    return tab.until(frame_if_awaited)


def test_every_example_has_an_agent_that_fits_its_game():
    for name in EXAMPLES:
        game_of(agent := example_agent(name), None, print).check_fits(agent)


def test_a_person_opens_an_example_from_home_takes_a_hint_and_takes_a_move_back(tab):
    page, panel = tab.page, tab.page.locator(".thoughts")
    with Server() as server:
        tab.visit(server, "Your game")
        page.get_by_role("link", name="connect four").click()
        expect(panel).to_contain_text("Chances to win")
        expect(panel).to_contain_text("It expects")
        tab.click("Play")
        awaited(tab, 0)
        expect(page.get_by_role("button", name="Take back")).to_be_disabled()
        expect(panel).to_be_hidden()

        tab.click("Hint")
        expect(panel.get_by_role("heading")).to_have_text("Hint")
        hint, start = tab.frame["thoughts"], tab.frame["picture"]
        assert [int(one["place"][0]) for one in hint["options"]] == [one["option"] for one in hint["options"]]
        assert [move["seat"] for move in hint["line"]][:2] == [0, 1]
        tab.press(str(hint["options"][0]["option"] + 1))
        after = awaited(tab, 2)
        expect(panel.get_by_role("heading")).to_have_text("Champion thought")
        tab.press("1")
        awaited(tab, 4)

        tab.click("Take back")
        assert awaited(tab, 2)["picture"] == after["picture"]
        tab.press("Backspace")
        assert awaited(tab, 0)["picture"] == start != after["picture"]

        tab.click("Thoughts")
        tab.reload()
        awaited(tab, 0)
        tab.press("4")
        assert awaited(tab, 2)["thoughts"] is None
        tab.click("Mind")
        assert tab.until(lambda: tab.frame["mind"])["features"]
