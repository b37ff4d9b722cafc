"""A game from `evoarena new`, edited and played in the browser."""

import contextlib
import dataclasses
import shutil
from pathlib import Path

import pytest
from browsing import Client, Server
from playwright.sync_api import expect
from support import SMALL_GAME

import evoarena
from evoarena import Agent
from evoarena.games.starters import write_starter
from evoarena.viewer.app import MAX_STREAMS

pytestmark = pytest.mark.slow

COIN = 'canvas.circle(state.coin_x, state.coin_y, 0.04, "gold")'
RECORD_LABELS = """const write = CanvasRenderingContext2D.prototype.fillText;
window.labels = new Map();
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...rest) {
    const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } = this.measureText(text);
    labels.set(text, x - left >= 0 && x + right <= this.canvas.width && y + 4 <= this.canvas.height);
    write.call(this, text, x, y, ...rest);
}"""


def edit(file, old, new):
    text = Path(file).read_text("utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new), "utf-8")


def train_coins(**limit):
    write_starter("coins", 1, "python")
    edit("coins.py", "max_steps=200", "max_steps=30")
    return evoarena.train("coins.py", run="runs/coins", settings=SMALL_GAME, workers=1, **limit)


def height(tab):
    """Of the player on the screen, where y grows downward."""
    return -tab.frame["picture"]["shapes"][-1][3]


def test_a_new_run_is_offered_with_its_last_score_and_back_leads_home(tab):
    page, home = tab.page, tab.page.locator("dialog.home")
    with Server() as server:
        tab.visit(server, "Your game")
        expect(page.locator(".welcome")).to_contain_text("evoarena new my_game")
        expect(page.locator(".trouble")).to_be_hidden()
        tab.click("evoarena")
        expect(home).to_contain_text("three small networks side by side")
        expect(home).to_contain_text("None yet")
        result = train_coins(duration=1)
        score = f"{round(result.champion.about['validation']['score'] + 1e-9, 2):g}"  # the page rounds a half up
        expect(home.locator("a.run")).to_contain_text(f"epoch {result.epoch} · return {score}")
        expect(page.locator(".welcome .runs:not(.examples) a.run")).to_contain_text("coins")

        tab.go("coins")
        expect(page.locator(".run-curves")).to_contain_text(f"champion {score}")
        tab.back()
        expect(home).to_be_visible()
        tab.press("Escape")
        tab.reload()
        expect(page.locator(".welcome")).to_be_visible()
        expect(home).to_be_hidden()
        page.goto("about:blank")


def test_up_is_up_and_enter_and_a_held_key_carry_on_into_the_next_episode(tab):
    train_coins(epochs=1)
    page, verdict = tab.page, tab.page.locator(".outcome")
    with Server() as server:
        tab.visit(server, "coins").until(lambda: tab.frame)
        tab.press("Enter")
        expect(verdict).to_contain_text("Your first key")
        page.keyboard.down("ArrowUp")
        expect(verdict).to_contain_text("The episode is over")
        assert height(tab) == 1
        tab.press("Enter")
        tab.until(lambda: tab.frame["episodes"] == 2)
        assert (tab.frame["seats"], height(tab)) == (["you"], 1)
        page.keyboard.up("ArrowUp")
        page.keyboard.down("ArrowDown")
        tab.press(" ")
        tab.until(lambda: tab.frame["episodes"] == 3)
        assert height(tab) == -1
        page.keyboard.up("ArrowDown")
        tab.click("Play")
        expect(page.get_by_label("Player")).to_have_value("champion")
        page.goto("about:blank")


def test_a_reload_shows_each_edit_and_each_mistake_with_its_line(tab):
    train_coins(epochs=1)
    trouble = tab.page.locator(".trouble")
    line = Path("coins.py").read_text("utf-8").split(COIN)[0].count("\n") + 1
    edit("coins.py", "import math\n\n", "import math\nimport coin_looks\n")
    edit("coins.py", COIN, "coin_looks.coin(canvas)")
    looks = Path("coin_looks.py")
    looks.write_text("def coin(canvas):\n    canvas.circle(0, 0, 1, '#111111')\n")
    with Server() as server:
        tab.visit(server, "coins").until(lambda: tab.frame)
        edit(looks, "#111111", "#222222")
        assert tab.reload().until(lambda: tab.frame)["picture"]["shapes"][1][1] == "#222222ff"

        edit(looks, "canvas.circle", "while True: abs(1)  # ")
        tab.reload()
        expect(trouble).to_contain_text("coin_looks.py, line 2: it has not returned")
        expect(tab.page.locator(".step-plots")).to_contain_text("Reward")

        edit("coins.py", "coin_looks.coin(canvas)", "canvs.coin()")
        tab.reload()
        expect(trouble).to_contain_text(f"coins.py, line {line}: NameError")

        edit("coins.py", "canvs.coin()", "if")
        tab.reload()
        expect(trouble).to_contain_text(f"line {line})")
        expect(trouble).not_to_contain_text("--game")
        tab.page.goto("about:blank")


def test_saving_changes_neither_the_opponent_nor_the_step(tab, game_runs):
    run = shutil.copytree(game_runs / "four", Path("runs/four"))
    page = tab.page

    def save():
        before = tab.frame
        with page.expect_download():
            tab.click("Save")
        tab.messages.clear()
        tab.click("Mind")  # for a new frame
        assert tab.until(lambda: tab.frame) | {"mind": None} == before | {"mind": None}

    with Server() as server:
        tab.visit(server, "four").until(lambda: tab.frame)
        tab.click("Pause")
        page.get_by_label("Seat 2").select_option("Random")
        tab.until(lambda: tab.frame["seats"][1] == "random")
        tab.click("Step")
        tab.until(lambda: tab.frame["steps"] == 1)
        save()

        tab.click("Play")
        expect(page.get_by_label("Seat 1")).to_have_value("you")
        page.get_by_label("Seat 2").select_option("Champion")
        tab.until(lambda: tab.frame["seats"] == ["you", "champion"])
        tab.press("4")
        tab.until(lambda: tab.frame["steps"] == 2)
        tab.messages.clear()
        dataclasses.replace(Agent.load(run), about={"epoch": 77}).save(run / "champion.json")
        assert tab.until(lambda: tab.frame)["epoch"] != 77
        save()
        tab.click("Restart")
        expect(page.locator(".tally")).to_contain_text("epoch 77")
        page.goto("about:blank")


def test_a_narrow_page_shows_the_whole_mind_the_senses_that_are_off_and_who_really_plays(tab, game_runs):
    page, blindness = tab.page, tab.page.locator(".blindness")
    page.set_viewport_size({"width": 640, "height": 720})
    page.add_init_script(RECORD_LABELS)
    with Server("--runs", game_runs) as server:
        tab.visit(server, "four").until(lambda: tab.frame)
        tab.click("Mind")
        tab.click("my_line")
        labels = tab.until(lambda: page.evaluate("labels.has('ACTIONS') && Object.fromEntries(labels)"))
        assert labels["SENSES"] and labels["ACTIONS"] and labels["column=7"] and labels["height 7"]
        assert any(label.endswith("0%") for label in labels) and tab.cut_off() == []
        tab.click("Mind")
        tab.reload()
        expect(blindness).to_contain_text("switched off: my_line")
        tab.click("Switch on")
        expect(blindness).to_be_hidden()

    expect(page.locator(".offline")).to_contain_text("The server does not answer")
    page.get_by_label("Seat 2").select_option("Random")
    expect(tab.notices).to_contain_text("nothing has changed")
    expect(page.get_by_label("Seat 2")).to_have_value("champion")
    page.goto("about:blank")
    tab.problems[:] = [problem for problem in tab.problems if "WebSocket" not in problem]


def test_a_tab_too_many_is_told_so_and_opens_when_another_closes(tab):
    with Server("lightbot") as server, contextlib.ExitStack() as others:
        clients = [others.enter_context(Client(server, "game")) for _ in range(MAX_STREAMS)]
        tab.page.goto(server.url)
        expect(tab.page.locator(".offline")).to_contain_text("serves 16 tabs")
        expect(tab.notices).to_be_empty()
        clients[0].socket.close()
        expect(tab.page.locator(".offline")).to_be_hidden()
        expect(tab.notices).to_be_empty()
        tab.page.goto("about:blank")


@pytest.mark.parametrize("name", ["Kart", "four", "Pods", "Life", "Lightbot"])
def test_a_reload_keeps_the_pause_and_the_speed_and_a_fresh_visit_does_not(tab, game_runs, name):
    pause, speed = tab.page.get_by_role("button", name="Pause"), tab.page.locator("nav .speed")
    with Server("lightbot", "--runs", game_runs) as server:
        tab.visit(server, name).until(lambda: name == "Lightbot" or tab.frame)
        tab.click("+")
        tab.click("Pause")
        tab.reload().until(lambda: name == "Lightbot" or tab.frame)
        expect(pause).to_have_attribute("aria-pressed", "true")
        expect(speed).to_have_text("2×")
        tab.go("Lightbot" if name == "Pods" else "Pods")
        expect(pause).to_have_attribute("aria-pressed", "false")
        expect(speed).to_have_text("1×")
        tab.page.goto("about:blank")
