"""Make the pictures in docs/pictures from the real viewer: `make pictures`, or name some of them as arguments."""

import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from browsing import Server, Tab, chromium  # noqa: E402


def paused_at(tab, url, tick):
    """By single steps, so that the picture is the same on a machine of any speed."""
    tab.open(url).press("p", "r")
    tab.until(lambda: len(tab.got("race")) > 1 and tab.frame["tick"] == 0)
    tab.page.get_by_role("button", name="Step").evaluate("(button, n) => { while (n--) button.click() }", tick // 2)
    tab.until(lambda: tab.frame["tick"] == tick)


def race(tab, url):
    paused_at(tab, f"{url}?world=kart&detail=full", 870)


def mind(tab, url):
    race(tab, url)
    tab.press("m")
    tab.until(lambda: tab.frame["mind"])


def game(tab, url):
    tab.open(f"{url}?world=game&example=connect_four").press("Enter")
    tab.notices.get_by_text("Importing").click()
    for steps in range(0, 12, 2):
        tab.until(
            lambda steps=steps: tab.frame["steps"] == steps and tab.frame["you"] and tab.frame["you"]["isAwaited"]
        )
        tab.click("Hint")
        tab.until(lambda: (tab.frame["thoughts"] or {}).get("isHint"))
        if steps < 10:
            tab.press(str(tab.frame["thoughts"]["options"][0]["option"] + 1))


def pods(tab, url):
    tab.open(f"{url}?world=pods").press("+", "+")

    def bump():
        turns = [turn for frame in tab.got("frame") for turn in frame["turns"]]
        return next((n for n, turn in enumerate(turns) if n > 30 and "SHIELD" in turn["powers"] and turn["impacts"]), 0)

    turn = tab.until(bump)
    tab.drawn()
    tab.page.get_by_label("Turn", exact=True).fill(str(turn))


def life(tab, url):
    tab.open(f"{url}?world=life&preset=predators").press("+", "+", "+", "+")
    tab.until(lambda: tab.frame["status"] != "seeding" and tab.frame["tick"] > 6000, seconds=300)
    tab.press("p")
    tab.page.locator(".map").click()
    tab.until(lambda: tab.frame["followed"])


def lightbot(tab, url):
    tab.page.goto(f"{url}?world=lightbot&board=quarry")
    tab.until(lambda: tab.got("ran"))
    tab.press("e")
    tab.until(lambda: tab.frame and tab.frame["done"])
    tab.drawn()
    tab.press("Enter", "p")
    tab.press(*"." * (len(tab.frame["steps"]) * 3 // 5))


def main():
    scenes = {scene.__name__: scene for scene in (race, mind, game, pods, life, lightbot)}
    with tempfile.TemporaryDirectory() as folder, Server("--runs", folder) as server, chromium() as browser:
        for name in sys.argv[1:] or scenes:
            tab = Tab(browser, 1440, 810, every_frame=True)
            scenes[name](tab, server.url)
            for _ in range(4):  # for the camera to settle
                tab.drawn()
            tab.page.screenshot(path=DOCS / f"pictures/{name}.png")
            tab.page.close()


if __name__ == "__main__":
    main()
