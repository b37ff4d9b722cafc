import base64
import shutil

import numpy as np
from playwright.sync_api import expect
from support import FIXTURES

from evoarena import life


def test_a_run_s_world_goes_on_and_a_click_follows_a_creature(tab, server, runs):
    world = life.World.load(shutil.copytree(FIXTURES / "life-run-v1", runs / "life/old"))
    tab.open(f"{server.url}?world=life&run=life/old").until(lambda: tab.frame["tick"] > 100)
    tab.press("p", "5")
    tab.until(lambda: tab.frame["layer"] == "actions")
    world.step(tab.frame["tick"] - world.tick)
    cells = np.frombuffer(base64.b64decode(tab.frame["cells"]), "<u4")
    assert cells.tolist() == world._simulation.living["cell"].tolist()
    expect(tab.page.locator(".legend")).to_contain_text("attack")
    expect(tab.page.locator(".chart output").first).not_to_be_empty()

    box, side = tab.page.locator(".map").bounding_box(), world.settings["width"]
    scale, (row, column) = min(box["width"], box["height"]) / side, divmod(int(cells[-1]), side)
    x, y = ((at + 0.5 - side / 2) * scale + box[size] / 2 for at, size in ((column, "width"), (row, "height")))
    tab.page.mouse.click(box["x"] + x, box["y"] + y)
    expect(tab.page.locator(".inspector h2")).to_have_text(f"Creature {world._simulation.living['id'][-1]}")
    assert tab.frame["followed"]["view"]["energy"][7] == round(
        float(np.float32(world._simulation.living["energy"][-1])), 2
    )
