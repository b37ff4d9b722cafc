import re

import pytest
from browsing import Server
from playwright.sync_api import expect
from support import cli

pytestmark = pytest.mark.slow

SHORT_TRACK = "x,y\n" + "".join(f"{x},{y}\n" for x, y in [(0, 0), (70, 0), (90, 20), (70, 40), (0, 40), (-20, 20)])
RIVALS = ["Tortoise", "Badger", "Heron", "Falcon", "Mule", "Swift", "Hornet"]


def paces(tab):
    return [entrant["dials"].get("pace") for entrant in tab.got("entrants")[-1]["entrants"]]


def test_a_person_chooses_a_difficulty_and_races_seven_racers_to_the_results(tab, server, tmp_path):
    page = tab.page
    tab.visit(server, "Racers")
    page.get_by_label("Circuit").select_option("canyon")
    page.locator(".race-menu").get_by_label("Difficulty").select_option("hard")
    page.locator(".race-menu").get_by_label("Laps").select_option("1")
    tab.click("Start the race")
    expect(page.locator(".standing .name")).to_have_text([*RIVALS, "You"])
    expect(page.locator(".minimap")).to_contain_text("canyon")
    expect(page.locator(".quiz")).to_be_hidden()
    assert tab.until(lambda: any(frame["countdown"] for frame in tab.got("frame")))
    hard = paces(tab)
    assert len(set(hard)) == 8

    tab.reload()
    expect(page.locator(".dashboard")).to_contain_text("1/1")
    expect(page.locator("dialog[open]")).to_have_count(0)
    assert paces(tab) == hard
    page.keyboard.down("ArrowUp")
    tab.press("+", "+", "+")
    tab.until(lambda: any(frame["tooFast"] for frame in tab.got("frame")))
    page.keyboard.up("ArrowUp")

    (track := tmp_path / "short.csv").write_text(SHORT_TRACK)
    tab.click("Garage")
    tab.choose_file("Or upload one", track)
    expect(page.get_by_label("Track", exact=True).locator(":checked")).to_contain_text("short.csv")
    page.locator(".garage").get_by_label("Difficulty").select_option("easy")
    tab.click("Race")
    expect(page.locator(".minimap")).to_contain_text("short")
    tab.until(lambda: max(paces(tab)[:7]) < min(hard[:7]))
    tab.click("New race")
    tab.click("Just watch")
    tab.press("+", "+")
    expect(page.locator(".results h2")).to_contain_text("wins")
    expect(page.locator(".results")).not_to_contain_text("racing")
    gaps = [float(gap) for gap in re.findall(r"\+(\d+\.\d+)", page.locator(".results").inner_text())]
    assert (len(gaps), gaps) == (7, sorted(gaps))
    assert tab.cut_off() == []

    table, races, tick = page.locator(".results table").inner_text(), len(tab.got("race")), tab.frame["tick"]
    figures = [(kart["laps"], kart["bestLap"]) for kart in tab.frame["karts"]]
    for key in ("Enter", "Escape"):
        tab.press(key)
        expect(page.locator(".results")).to_be_hidden()
        tab.press("Escape")
        expect(page.locator(".results")).to_be_visible()
    tab.until(lambda: tab.frame["tick"] > tick + 60 * 1.5 * figures[0][1])  # another lap
    assert [(kart["laps"], kart["bestLap"]) for kart in tab.frame["karts"]] == figures
    assert (page.locator(".results table").inner_text(), len(tab.got("race"))) == (table, races)
    tab.click("Pause")
    tab.click("Race again")
    expect(page.locator(".results")).to_be_hidden()
    expect(page.locator(".speed")).to_have_text("1×")
    expect(page.get_by_role("button", name="Pause")).to_have_attribute("aria-pressed", "false")


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """With two epochs of a racer, and a kart."""
    root, small = tmp_path_factory.mktemp("racers"), ["--set=population_size=8", "--set=checkpoint_seconds=0"]
    cli("kart", "train", "--preset=racer", "--epochs=2", "--workers=1", "--run", root / "mine", *small)
    cli("kart", "train", "--epochs=1", "--workers=1", "--run", root / "sums", *small)
    with Server("--runs", root) as running:
        yield running


def new_race(tab):
    """Gives the first of the entries."""
    tab.click("New race")
    tab.messages.clear()
    tab.click("Just watch")
    return tab.until(lambda: tab.got("order"))[-1]["order"]["entries"][0]


def test_new_race_fields_the_same_racer_after_a_reload_and_puts_the_train_panel_away(tab, own_server):
    tab.visit(own_server, "mine")
    expect(tab.page.locator(".training")).to_be_visible()
    assert new_race(tab) == {"run": "mine"}
    expect(tab.page.locator(".training")).to_be_hidden()
    assert new_race(tab.reload()) == {"run": "mine"}
    tab.click("Train")
    tab.page.get_by_label("Run", exact=True).select_option("sums")
    expect(tab.page.locator(".standing", has_text="Member")).to_have_count(8)
    assert new_race(tab.reload()) == {"run": "mine"}

    tab.click("New race")
    expect(tab.page.get_by_label("Rivals").locator("option")).to_have_text(["racer", "Best of mine"])
    tab.page.get_by_label("Rivals").select_option("racer")
    tab.click("Just watch")
    tab.until(lambda: tab.got("order")[-1]["order"]["entries"][0] == {"agent": "racer"})
    assert new_race(tab.reload()) == {"agent": "racer"}


def test_two_epochs_of_a_racer_get_one_pace_and_the_garage_says_so(tab, own_server):
    tab.visit(own_server, "Racers").press("Escape")
    tab.click("Garage")
    expect(tab.page.locator(".garage")).to_contain_text("all get the same pace")
    tab.page.get_by_label("Race the epochs").select_option("mine")
    tab.click("Fill the grid")
    tab.click("Race")
    expect(tab.page.locator(".standing .name")).to_have_text(["Teacher", "Epoch 2", "Epoch 1"])
    _, second, first = tab.got("entrants")[-1]["entrants"]
    assert (first["dials"], first["dials"]["pace"]) == (second["dials"], 0.425)


@pytest.mark.parametrize("width", [640, 1280])
def test_notices_leave_the_middle_of_the_screen_to_the_kart(tab, server, tmp_path, width):
    tab.page.set_viewport_size({"width": width, "height": 720})
    (track := tmp_path / "short.csv").write_text(SHORT_TRACK)
    tab.visit(server, "Racers").press("Escape")
    tab.click("Garage")
    tab.choose_file("Or upload one", track)
    expect(tab.page.get_by_label("Scale")).to_be_visible()
    tab.click("Race")
    notice = tab.page.locator("body > .notices p", has_text="gives no widths")
    assert notice.bounding_box()["x"] > width / 2 + 80


def test_a_racer_is_trained_from_the_page_and_its_mind_opens(tab, server):
    tab.visit(server, "Racers").press("Escape", "p", "t")
    tab.page.get_by_label("Run", exact=True).select_option("A new racer run")
    tab.click("Start")
    expect(tab.page.locator(".standing", has_text="Member")).to_have_count(8)
    tab.click("Stop")
    expect(tab.page.locator(".status")).to_contain_text("Stopped")
    expect(tab.page.locator(".chart:visible figcaption span")).to_have_text(
        ["Driving speed", "Teachers passed, of 7", "Recovered from mishaps"]
    )
    tab.go(tab.page.get_by_label("Run", exact=True).input_value())
    expect(tab.page.locator("dialog.home")).to_be_hidden()
    expect(tab.page.get_by_role("button", name="Pause")).to_have_attribute("aria-pressed", "true")
    tab.press("m")
    expect(tab.page.locator(".mind-panel")).to_contain_text("45 → 21 → 12 → 3")
    tab.click("rivals")
    tab.until(lambda: tab.frame["mind"]["blind"] == ["rivals"])
