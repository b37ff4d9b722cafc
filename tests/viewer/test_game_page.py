import shutil
from pathlib import Path

import pytest
from browsing import Server
from playwright.sync_api import expect
from support import FIXTURES

pytestmark = pytest.mark.slow

LAMP = """
import gymnasium, numpy as np

class Lamp(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}
    observation_space, action_space = gymnasium.spaces.Box(0, 255, (1,)), gymnasium.spaces.Box(0, 200, (1,))
    def __init__(self, render_mode=None):
        self.render_mode = render_mode
    def reset(self, *, seed=None, options=None):
        self.red = 0
        return np.float32([0]), {}
    def step(self, action):
        if action[0] == 0:
            raise ValueError("<b>dark</b>")
        self.red = max(self.red, int(action[0]))
        return np.float32(action), 1.0, False, False, {}
    def render(self):
        return np.full((4, 4, 3), (self.red, 0, 9), np.uint8)

gymnasium.register("Lamp-v0", Lamp)
"""
MIDDLE_PIXEL = "canvas => [...canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data]"


def test_a_person_plays_a_gymnasium_game_and_then_a_runs_champion_from_home(tab, game_runs):
    Path("lamp.py").write_text(LAMP)
    shutil.copytree(game_runs, "runs")
    shutil.copytree(FIXTURES / "custom-run-v1", "runs/old")
    page, verdict, trouble = tab.page, tab.page.locator(".outcome"), tab.page.locator(".trouble")
    with Server("lamp:Lamp-v0") as server:
        tab.open(server.url).press("Enter")
        expect(verdict).to_contain_text("Your first key")
        tab.press("ArrowRight")
        tab.until(lambda: page.locator(".screen").evaluate(MIDDLE_PIXEL) == [200, 0, 9, 255])
        tab.press("a")
        expect(trouble).to_contain_text("ValueError: <b>dark</b>")

        tab.go("old")
        expect(page.locator(".run-curves")).to_contain_text("champion 0.25")
        expect(trouble).to_contain_text("--game")

        tab.go("four")
        expect(tab.notices).to_contain_text("connect_four.py")
        expect(page.locator(".run-curves")).to_contain_text("Elo rating")
        page.get_by_label("Seat 2").select_option("You")
        expect(verdict).to_have_text("Your move.")
        tab.press("4")
        tab.until(lambda: tab.frame["steps"] == 3 and tab.frame["you"]["isAwaited"])
        tab.click("Mind")
        tab.click("my_line")
        tab.until(lambda: tab.frame["mind"]["blind"] == ["my_line"])

        tab.reload()
        expect(verdict).to_have_text("Your move.")
        expect(page.get_by_label("Seat 2")).to_have_value("you")
        expect(page.get_by_role("button", name="my_line")).to_have_attribute("aria-pressed", "false")
        page.get_by_text("Keys and buttons").click()
        tab.click("7")
        tab.until(lambda: tab.frame["steps"] == 3)
        assert tab.cut_off() == []
        page.goto("about:blank")


def place_of(tab, x, y=3):
    """On the screen, of a point of connect four's board. The drawing is centred, and higher than the board."""
    box = tab.page.locator(".screen").bounding_box()
    scale = min(box["width"] / 7.28, box["height"] / 6.78)
    return box["x"] + box["width"] / 2 + (x - 3.5) * scale, box["y"] + box["height"] / 2 + (y - 3.25) * scale


def test_two_people_play_on_the_board_with_the_mouse_and_each_sees_their_side(tab, game_runs):
    page, verdict = tab.page, tab.page.locator(".outcome")

    def drop(column):
        steps = tab.frame["steps"]
        page.mouse.click(*place_of(tab, column + 0.5))
        tab.until(lambda: tab.frame["steps"] > steps)

    with Server("--runs", game_runs) as server:
        tab.visit(server, "four").until(lambda: tab.frame)
        page.get_by_label("Seat 2").select_option("You")
        expect(verdict).to_have_text("Your move.")
        expect(page.locator(".sides")).to_have_text("You play seat 2")
        expect(page.locator(".sides .swatch")).to_have_css("background-color", "rgb(255, 99, 71)")
        page.get_by_label("Seat 1").select_option("You")
        expect(verdict).to_have_text("Person 1 to move.")
        tab.reload()
        expect(verdict).to_have_text("Person 1 to move.")
        tab.drawn()
        page.mouse.move(*place_of(tab, 3.9))
        assert tab.until(lambda: tab.frame["clickArea"])["box"][0] == pytest.approx(3, abs=0.01)
        drop(3)
        expect(verdict).to_have_text("Person 2 to move.")
        while tab.frame["you"]["allowed"][0][3]:
            drop(3)
        page.mouse.click(*place_of(tab, 3.5))
        expect(tab.notices).to_contain_text("column 4 is not allowed now")
        while not tab.frame["isOver"]:
            drop(tab.frame["you"]["allowed"][0].index(True))
        expect(verdict).to_contain_text(f"Person {tab.frame['winner'] + 1} wins.")

        tab.click("Wait for me")
        tab.click("Restart")
        expect(page.locator(".person")).to_have_count(2)
        tab.press(tab.until(lambda: tab.frame["others"])[0]["keys"][0][6][0])
        tab.until(lambda: tab.frame["others"][0]["upcoming"] == [6])
        assert tab.frame["you"]["upcoming"] == [0] and tab.cut_off() == []
        page.goto("about:blank")
