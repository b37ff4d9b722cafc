import io
import itertools
import re

import numpy as np
import pytest
from browsing import Server
from matplotlib.image import imread
from playwright.sync_api import expect

from evoarena import kart

pytestmark = pytest.mark.slow

ODD_RUN = "kart/&lt;b&gt; &amp; co"
RING = "x;y;note\r\n0;0;a\r\n200,5;0;b\r\n200;90;c\r\n0;120;d\r\n"
DEFAULT_GRID = ["Teacher"] * 2 + ["Champion"] * 6
RECORD_VOICES = """
    window.played = [];
    const start = AudioScheduledSourceNode.prototype.start;
    AudioScheduledSourceNode.prototype.start = function (at) { played.push(this.type); start.call(this, at); }"""


@pytest.fixture
def race(tab, server):
    """The race that goes on behind Home."""
    tab.open(server.url)
    expect(tab.page.locator("dialog.home")).to_be_visible()
    tab.press("Escape")
    expect_grid(tab, DEFAULT_GRID)
    return tab


def expect_grid(tab, names):
    expect(tab.page.locator(".standing .name")).to_have_text(names)


def chosen(tab, label):
    return tab.page.get_by_label(label, exact=True).locator("option:checked")


def assert_all_is_legible(tab, width=1024):
    """On a small screen, no text is cut off and no panel covers another."""
    tab.page.set_viewport_size({"width": width, "height": 768})
    tab.drawn()
    assert tab.cut_off() == []
    boxes = [panel.bounding_box() for panel in tab.page.locator(".hud .panel:visible").all()]
    for a, b in itertools.combinations(boxes, 2):
        assert any(
            a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in [("x", "width"), ("y", "height")]
        )


def picture(tab, selector):
    return imread(io.BytesIO(tab.page.screenshot(clip=tab.page.locator(selector).first.bounding_box())))


def changed_share(before, after):
    return (np.abs(before - after).max(axis=2) > 0.1).mean()


def restart_paused(tab):
    tab.press("p", "r")
    tab.until(lambda: len(tab.got("race")) > 1 and tab.frame["tick"] == 0)


def open_mind(tab):
    tab.press("m")
    return tab.until(lambda: tab.page.evaluate("neuronSpots()"))


def readout(tab, neuron):
    tab.drawn()
    spot, top = tab.page.evaluate("neuronSpots()")[neuron], tab.page.locator("main").bounding_box()["y"]
    tab.page.mouse.move(spot["x"], spot["y"] + top)
    name, values = tab.page.locator(".readout").inner_text().split(": ")
    return name, [float(number) for number in re.findall(r"-?\d+\.\d+", values)]


def test_without_runs_the_champion_races_and_plays_at_once_and_again_after_a_reconnect(tab):
    tab.page.add_init_script(RECORD_VOICES)
    with Server() as first:
        tab.open(first.url)
        expect_grid(tab, DEFAULT_GRID)
        expect(tab.page.locator("dialog[open]")).to_have_count(0)
        start, before = tab.got("frame")[0]["karts"], picture(tab, ".scene")
        tab.press("v")
        tab.until(lambda: {"square", "sawtooth"} <= set(tab.page.evaluate("played")))  # the lead and the bass
        tab.press("u")
        played, frames = tab.page.evaluate("played"), len(tab.got("frame"))
        tab.until(lambda: sum(len(frame["notes"]) for frame in tab.got("frame")[frames:]) > 20)
        assert tab.page.evaluate("played") == played

        tab.press("+", "+", "+")
        tab.until(
            lambda: all(b["distance"] > a["distance"] + 400 for a, b in zip(start, tab.frame["karts"], strict=True))
        )
        tab.press("p")
        tab.drawn()
        assert changed_share(before, picture(tab, ".scene")) > 0.1
        assert int(tab.page.locator(".pace").inner_text()) > 20

        tab.press("?")
        keys = tab.page.locator("dialog[open] kbd").all_inner_texts()
        assert {"M", "[", "]", "1", "5", "?", "Space"} < set(keys)
        assert len(keys) == len(set(keys))
        tab.press("?")
    expect(tab.page.locator(".offline")).to_be_visible()
    tab.messages.clear()
    with Server(port=first.port):
        expect(tab.notices).to_contain_text("The race has started again")
        expect(tab.page.locator(".offline")).to_be_hidden()
        tab.press("p")
        tab.until(lambda: tab.frame and tab.frame["tick"] > 0)
        tab.page.goto("about:blank")
    tab.problems[:] = [problem for problem in tab.problems if "WebSocket connection" not in problem]


def test_a_person_drives_with_keys_or_a_gamepad_and_then_gives_the_kart_back(race):
    race.press("+", "Enter")
    expect_grid(race, [*DEFAULT_GRID[:7], "You"])
    expect(race.page.locator(".speed")).to_have_text("1×")
    expect(race.page.locator(".quiz.asking")).to_be_visible()
    assert race.frame["question"]["answer"] is None
    before = race.frame["karts"][-1]
    for key in ("ArrowUp", "ArrowLeft"):
        race.page.keyboard.down(key)
    race.until(lambda: race.frame["karts"][-1]["steer"] > 0.5)
    race.until(lambda: np.sin(race.frame["karts"][-1]["heading"] - before["heading"]) > 0.2)
    for key in ("ArrowUp", "ArrowLeft"):
        race.page.keyboard.up(key)
    race.press("4")
    race.until(lambda: any(frame["karts"][-1]["choice"] == 3 for frame in race.got("frame") if frame["watched"] == 7))

    pad = "{axes: [0.6], buttons: Array.from({length: 8}, (_, n) => ({value: Number(n === 7)}))}"
    race.page.evaluate(f"() => {{ navigator.getGamepads = () => [null, {pad}] }}")
    race.until(lambda: race.frame["karts"][-1]["steer"] == -0.6 and race.frame["karts"][-1]["acceleration"] > 1)

    race.click("Drive")
    expect_grid(race, DEFAULT_GRID)


def test_the_mind_shows_the_activations_that_the_python_api_gives(race):
    restart_paused(race)
    open_mind(race)
    brain = kart.load_agent("champion").brain()
    for step in range(6):
        if step:
            race.press(".")
        race.until(lambda tick=2 * step: race.frame["tick"] == tick)
        brain.step(senses := race.frame["mind"]["senses"])
    dense, lstm, actions = brain.activations()
    assert readout(race, 4) == ("ray ahead", pytest.approx([senses[4]], abs=1e-3))
    assert readout(race, 43) == ("Unit 1.4", pytest.approx([dense.output[3]], abs=1e-3))
    cell = [lstm.output[2], lstm.cell[2], lstm.forget[2]]
    assert readout(race, 62) == ("LSTM cell 2.3", pytest.approx(cell, abs=1e-3))
    expect(race.page.locator(".edge-count")).to_contain_text("248 of 4240")  # 4 × 40 in, 4 × 19 round, 12 out
    assert readout(race, 80) == ("steer", pytest.approx([actions.output[0]], abs=1e-3))

    race.page.get_by_role("button", name="exteroception").click()
    race.until(lambda: race.frame["mind"]["blind"] == ["exteroception"])
    assert race.frame["tick"] == 10
    assert readout(race, 4) == ("ray ahead", [0])
    assert race.frame["mind"]["layers"][-1]["output"] != pytest.approx(actions.output, abs=0.01)
    assert_all_is_legible(race)
    race.press("]")
    expect(race.page.locator(".mind-panel")).to_contain_text("has no network")


def test_another_network_shape_draws_differently(race):
    race.press("p")
    assert len(open_mind(race)) == 40 + 20 + 20 + 12
    race.go("kart/deep").press("p")
    assert len(open_mind(race)) == 40 + 9 + 5 + 4 + 12
    expect(race.page.locator(".mind-panel")).to_contain_text("40 → 9 → 5 → LSTM 4 → 12")
    assert readout(race, 54)[0] == "LSTM cell 3.1"


def test_training_from_the_page_outlasts_a_reload_and_stops_and_resumes(race, runs):
    def epoch():
        return max([0, *(news["curves"]["epoch"][-1] for news in race.got("training") if news["curves"]["epoch"])])

    status, listed = race.page.locator(".status"), race.page.get_by_label("Run", exact=True)
    race.press("p", "t")
    race.click("Start")
    race.click("Stop")
    race.until(lambda: race.got("gone") or any(news["state"] == "stopped" for news in race.got("training")))
    race.until(
        lambda: all((runs / run / "settings.toml").exists() for run in listed.locator("option").all_inner_texts()[3:])
    )

    listed.select_option("A new fast run")
    race.type("Minutes", "3")
    race.press("Enter")
    expect(status).to_contain_text("Training · epoch")
    run = listed.input_value()
    race.reload()
    expect(status).to_contain_text("Training · epoch")
    race.drawn()
    first, before = epoch(), picture(race, ".plot")
    race.until(lambda: epoch() > first + 8)
    expect(race.page.locator(".standing", has_text="Member")).to_have_count(8)
    race.click("Stop")
    expect(status).to_contain_text("Stopped")
    assert changed_share(before, picture(race, ".plot")) > 0.005
    assert_all_is_legible(race)

    stopped_at = epoch()
    race.click("Resume")
    race.until(lambda: epoch() > stopped_at)
    assert {news["run"] for news in race.got("training")} == {run}
    race.open(race.page.url.partition("?")[0]).press("Escape", "p")  # as a new tab would
    expect(listed).to_have_value(run)
    race.click("Stop")
    expect(status).to_contain_text("Stopped")


def test_the_garage_shows_the_race_that_is_on_and_loses_nothing_to_a_bad_file(race, tmp_path):
    def upload(content, label):
        (file := tmp_path / "&lt;i&gt;ring.csv").write_bytes(content)
        race.choose_file("Or upload one", file)
        expect(chosen(race, "Track")).to_have_text(f"{file.name} ({label})")
        race.click("Race")

    minimap, epochs = race.page.locator(".minimap"), ["Teacher", "Epoch 3", "Epoch 2", "Epoch 1"]
    race.press("p", "g")
    race.page.get_by_label("Track", exact=True).select_option("canyon")
    race.page.get_by_label("Kart 3").select_option(f"Best of {ODD_RUN}")
    race.page.get_by_label("Kart 3").press("Enter")
    expect(minimap).to_contain_text("canyon")
    assert_all_is_legible(race)

    race.click("Garage")
    race.page.get_by_label("Race the epochs").select_option(ODD_RUN)
    race.click("Fill the grid")
    upload(b"x,y\n0,0\n1,nan\n", "uploaded")
    expect(race.page.locator("dialog[open] .notices")).to_contain_text("&lt;i&gt;ring.csv")
    race.page.get_by_label("Track", exact=True).select_option("canyon")
    upload(RING.encode("utf-16"), "upload 2")
    expect_grid(race, epochs)
    expect(race.notices).to_contain_text("note")  # the column that is ignored
    assert race.cut_off() == []

    race.reload()
    expect_grid(race, epochs)
    expect(minimap).to_contain_text("&lt;i&gt;ring")
    race.click("Garage")
    expect(chosen(race, "Track")).to_contain_text("ring.csv")
    expect(chosen(race, "Kart 2")).to_have_text(f"Epoch 3 of {ODD_RUN}")
    race.press("Escape")
    race.page.go_back()
    expect(minimap).to_contain_text("canyon")
    race.click("Garage")
    expect(chosen(race, "Track")).to_have_text("canyon")
    race.press("Escape", "h")
    expect(race.page.locator(".run b", has_text=ODD_RUN)).to_be_visible()


def test_a_refused_upload_leaves_the_good_one_listed_and_is_cured_by_the_garages_scale(race, tmp_path):
    (good := tmp_path / "ring.csv").write_text(RING)
    (model := tmp_path / "model.csv").write_text("0,0\n8,0\n8,5\n0,5\n")
    minimap, refusal = race.page.locator(".minimap"), race.page.locator("dialog[open] .refusal")
    race.press("p")
    for file in (good, model):
        race.click("Garage")
        race.choose_file("Or upload one", file)
        expect(chosen(race, "Track")).to_contain_text(file.name)
        race.click("Race")
        expect(minimap).to_contain_text("ring")
    expect(refusal).to_contain_text(re.compile(r"a Scale of \d+"))
    assert "--" not in refusal.inner_text()
    expect(race.page.locator(".garage option", has_text="(uploaded)")).to_contain_text(["ring.csv", "model.csv"])
    race.type("Scale", "25")
    race.press("Enter")
    expect(minimap).to_contain_text("model")
    assert race.reload().until(lambda: race.got("race"))[-1]["track"]["length"] == pytest.approx(26 * 25, rel=0.15)
    race.click("Garage")
    expect(race.page.get_by_label("Scale")).to_have_value("25")


def test_an_answer_during_the_countdown_is_shown_and_counts(race):
    race.click("Drive")
    expect_grid(race, [*DEFAULT_GRID[:7], "You"])
    restart_paused(race)
    race.page.locator(".choice").nth(2).click()
    expect(race.page.locator(".choice").nth(2)).to_contain_class("pending")
    assert race.frame["countdown"] > 0
    race.click("Pause")
    own = race.until(lambda: race.frame["tick"] and race.frame)["karts"][-1]
    assert (own["choice"], own["correct"] + own["wrong"]) == (2, 1)


@pytest.mark.parametrize("width", [640, 760])
def test_in_half_a_screen_the_race_the_training_and_the_mind_are_legible(race, width):
    race.page.set_viewport_size({"width": width, "height": 768})
    race.go(ODD_RUN).click("Pause")
    expect(race.page.locator(".training .chart").first).to_be_visible()
    assert_all_is_legible(race, width)
    spots, top = open_mind(race), race.page.locator("main").bounding_box()["y"]
    assert_all_is_legible(race, width)
    across = [spot["x"] for spot in spots]
    assert 100 < min(across) < max(across) - width / 2 < width / 2 - 80
    assert top + max(spot["y"] for spot in spots) < race.page.locator(".mind-panel").bounding_box()["y"]
    race.click("proprioception")
    race.until(lambda: race.frame["mind"]["blind"] == ["proprioception"])
    race.click("Garage")
    assert race.cut_off() == []


def test_missing_webgl_gets_a_message(tab, server):
    tab.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    tab.page.goto(server.url)
    expect(tab.page.locator(".failure")).to_contain_text("needs WebGL 2")
