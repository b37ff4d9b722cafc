import json

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PROGRAM, BOARD = "Program as text", "As text, to copy"


def choose_board(tab, name):
    tab.page.get_by_role("combobox", name="Board").select_option(name)
    tab.until(lambda: tab.got("board")[-1]["board"]["name"].endswith(name))
    expect(tab.page.locator(".verdict")).to_contain_text("Build a program")


def test_every_verdict_is_on_the_program_and_the_board_that_are_shown(tab, server):
    page = tab.visit(server, "Lightbot").page
    verdict, advice = page.locator(".verdict"), page.locator(".advice")
    choose_board(tab, "stairs")
    tab.press("p", *"jjxjjxjjx")
    tab.until(lambda: tab.got("ran")[-1]["solved"])
    tab.press(".", ".", ".")
    expect(page.locator(".playback")).to_have_text("Paused at step 3 of 9")
    expect(verdict).to_have_text("Solved, with 9 commands.")
    expect(page.locator(".running")).to_have_attribute("aria-label", "main slot 3: X")
    tab.click("Skip")
    expect(page.locator(".running")).to_have_attribute("aria-label", "main slot 9: X")
    tab.press("s")
    expect(advice).to_contain_text("No: 6 commands are enough")
    tab.click("Show it")
    tab.press("s")
    expect(advice).to_contain_text("Yes: proven")

    tab.type(PROGRAM, "main: J Q X")
    for name in ("Run", "Is mine the shortest?"):
        tab.click(name)
        expect(verdict).to_contain_text("main, slot 2: 'Q' is no command")
        expect(advice).to_be_empty()
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    tab.click("↑")
    expect(tab.notices).to_contain_text("The slots do not show the program that you typed")
    expect(page.get_by_label(PROGRAM)).to_have_value("main: J Q X")

    tab.type(BOARD, "0@ 0 oops")
    tab.click("+ row")
    expect(tab.notices).to_contain_text("The picture does not show the board that you typed")
    expect(page.get_by_label(BOARD)).to_have_value("0@ 0 oops")
    tab.click("Evolve")
    expect(verdict).to_contain_text("This board cannot run")
    expect(advice).to_be_empty()
    tab.type(BOARD, "0@ 0 0*")
    tab.click("Evolve")
    expect(advice).to_contain_text("Evolving: 3 commands")
    expect(page.get_by_label(PROGRAM)).to_have_value("main: F F X | f1: | f2:")
    tab.click("Run")
    tab.click("Stop")
    expect(advice).to_contain_text("Evolved: 3 commands")
    tab.click("Undo")
    expect(page.get_by_label(PROGRAM)).to_have_value("main: J Q X")

    tab.click("Pause")
    tab.type(PROGRAM, "F F L X")
    tab.press("Enter")
    expect(verdict).to_have_text("Solved, with 4 commands.")
    tab.click("Evolve")
    expect(advice).to_contain_text("Evolving")
    tab.click("↶")
    expect(tab.notices).to_contain_text("Evolve has stopped, since the board or the program has changed.")
    tab.click("Evolve")
    expect(advice).to_contain_text("Evolving")
    tab.lose_connection()
    expect(tab.notices).to_contain_text("any search has stopped")
    expect(advice).to_be_empty()
    assert tab.cut_off() == []


def test_clicks_finish_a_typed_board_in_half_a_screen_and_undo_leaves_the_cursor_in_its_routine(tab, server):
    tab.page.set_viewport_size({"width": 640, "height": 720})
    page = tab.visit(server, "Lightbot").page
    choose_board(tab, "porch")
    tab.type(BOARD, "0@ 0 0")
    tab.until(lambda: any(sent["board"] and sent["board"]["heights"] == [[0, 0, 0]] for sent in tab.got("unfit")))
    expect(page.locator(".verdict")).to_contain_text("a board has 1 to 64 lamps")
    tab.click("lamp")
    tab.drawn()
    box = page.locator(".puzzle").bounding_box()
    page.locator(".puzzle").click(position={"x": box["width"] / 2, "y": 0.57 * box["height"]})
    expect(page.get_by_label(BOARD)).to_have_value("facing: east\n0@  0*  0\n")
    assert box["width"] >= 340 and tab.cut_off() == []

    tab.press("1")
    page.get_by_label("f1 slot 1").click()
    tab.press("f", "j")
    tab.click("Undo")
    tab.press("x")
    expect(page.get_by_label(PROGRAM)).to_have_value("main: 1 | f1: F X | f2:")
    expect(page.locator(".verdict")).to_have_text("Solved, with 3 commands.")
    page.get_by_label(PROGRAM).fill("F" * 10_001)
    expect(page.locator(".verdict")).to_contain_text("a program's text is at most 10,000 characters")


def test_a_drawn_board_and_its_program_outlast_other_boards_reload_and_back(tab, server, tmp_path):
    page = tab.visit(server, "Lightbot").page
    board, names = page.get_by_label(BOARD), page.get_by_role("combobox", name="Board")

    def expect_own_work():
        expect(board).to_have_value("facing: east\n0@  0   0*  0*  0\n")
        expect(page.get_by_label(PROGRAM)).to_have_value("main: F F X | f1: | f2:")
        expect(names.locator(":checked")).to_have_text("porch (edited)")

    choose_board(tab, "porch")
    tab.click("+ column")
    tab.click("lamp")
    tab.drawn()
    page.locator(".puzzle").click()
    tab.press(*"ffx")
    expect_own_work()
    choose_board(tab, "stairs")
    page.go_back()
    expect_own_work()
    choose_board(tab, "porch")
    tab.reload()
    expect(names).to_have_value("porch")
    tab.press("Control+z")
    expect_own_work()
    tab.go("Life").back()
    expect_own_work()
    tab.go("Lightbot")
    expect_own_work()

    file = tmp_path / "mine.txt"
    file.write_text("0@ nonsense")
    tab.choose_file("Open a board", file)
    expect(tab.notices).to_contain_text("nonsense")
    expect_own_work()
    for row in ("0@  0*", "0@  1*"):
        file.write_text(row)
        tab.choose_file("Open a board", file)
        expect(board).to_have_value(f"facing: east\n{row}\n")
    expect(tab.notices).to_contain_text("mine.txt: has no line such as 'facing: north'")

    rows = [[{"h": 0, "t": "b"}, {"h": height, "t": "l"}] for height in (0, 1)]
    maps = [{"map": [row], "position": {"x": 0, "y": 0}, "direction": 1} for row in rows]
    (file := tmp_path / "maps.json").write_text(json.dumps(maps))
    tab.choose_file("Open a board", file)
    expect(board).to_have_value("facing: east\n0@  0*\n")
    for entry in ("1", "7"):
        tab.type("Which map", entry)
        tab.press("Enter")
        expect(board).to_have_value("facing: east\n0@  1*\n")
    expect(tab.notices).to_contain_text("maps.json: holds 2 maps, counted from 0, so it has no map 7")
    expect(page.get_by_label("Which map")).to_have_value("1")
