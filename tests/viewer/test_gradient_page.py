"""A run of the gradient learner on a board, in all that shows a run."""

import shutil
from pathlib import Path

import pytest
import shaped_games
from browsing import Server
from playwright.sync_api import expect

import evoarena

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def prize_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("gradient")
    game = shutil.copy(shaped_games.__file__, root / "boards.py")
    run = root / "runs/prize"
    evoarena.train(
        f"{game}:PRIZE", run=run, epochs=3, workers=1, settings={"learner": "gradient", "sampling": "always"}
    )
    return run


def point_at(tab, share_across, share_down):
    box = tab.page.locator(".mind-labels").bounding_box()
    tab.page.mouse.move(box["x"] + share_across * box["width"], box["y"] + share_down * box["height"])


def test_home_the_curves_and_the_mind_show_it(tab, prize_run):
    readout, curves = tab.page.locator(".readout"), tab.page.locator(".run-curves")
    with Server("--runs", prize_run.parent) as server:
        tab.page.goto(server.url)
        expect(tab.page.locator("dialog.home a.run")).to_contain_text("epoch 3 · return")
        tab.go("prize")
        expect(curves).to_contain_text("Training's mean return")
        expect(curves).not_to_contain_text("best")
        tab.reload()
        tab.until(lambda: tab.frame)
        tab.click("Mind")
        expect(tab.page.locator(".mind-panel")).to_contain_text("17 (grid 4×4)")
        expect(tab.page.get_by_text("It draws each choice at random")).to_be_visible()
        tab.drawn()
        point_at(tab, 0.15, 0.55)
        expect(readout).to_contain_text("board[")
        point_at(tab, 0.85, 0.55)
        expect(readout).to_contain_text("chance")
        tab.click("board")
        tab.until(lambda: tab.frame["mind"]["blind"] == ["board"])
        assert not any(tab.frame["mind"]["senses"][1:])


def test_its_recording_has_the_mind(tab, prize_run):
    evoarena.record(prize_run, out="prize.html")
    tab.page.goto(Path("prize.html").resolve().as_uri())
    tab.click("Mind")
    tab.drawn()
    point_at(tab, 0.85, 0.55)
    expect(tab.page.locator(".readout")).to_contain_text("chance")
    tab.requests.remove(tab.page.url)


def test_its_plot_has_training_and_no_population(prize_run):
    titles = [axes.get_title("left") for axes in evoarena.plot(prize_run).axes]
    assert titles[:3] == ["Validation: score", "Training: return", "Entropy of the choices"]
    assert not any("Population" in title or "Search" in title for title in titles)


def test_its_levels_sample_as_it_does(prize_run):
    evoarena.roster(prize_run, levels=2, out="levels")
    assert [evoarena.Agent.load(f"levels/level-{number}.json").samples for number in (1, 2)] == [True, True]
