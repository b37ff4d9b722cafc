import re

import pytest
from playwright.sync_api import expect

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
    expect(page.get_by_label("Track", exact=True)).to_have_value("/uploaded")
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
    tab.click("Race again")
    expect(page.locator(".results")).to_be_hidden()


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
    tab.go(tab.page.get_by_label("Run", exact=True).input_value()).press("p", "m")
    expect(tab.page.locator(".mind-panel")).to_contain_text("34 → 18 → 10 → 3")
    tab.click("rivals")
    tab.until(lambda: tab.frame["mind"]["blind"] == ["rivals"])
