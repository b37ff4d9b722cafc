from playwright.sync_api import expect


def open_board(tab, server, board):
    tab.page.goto(f"{server.url}?world=lightbot&board={board}")
    tab.until(lambda: tab.got("ran"))


def test_a_typed_program_runs_with_its_slot_lit_and_is_not_the_shortest(tab, server):
    open_board(tab, server, "stairs")
    tab.press("p", *"jjxjjxjjx")
    tab.until(lambda: tab.got("ran")[-1]["solved"])
    expect(tab.page.locator(".verdict")).to_have_text("Running 9 commands…")
    tab.press(".", ".", ".")
    expect(tab.page.locator(".running")).to_have_attribute("aria-label", "main slot 3: X")
    tab.press("s")
    expect(tab.page.locator(".advice")).to_contain_text("No: 6 commands are enough")
    tab.page.get_by_role("button", name="Show it").click()
    tab.until(lambda: tab.got("ran")[-1]["length"] == 6)
    tab.press("s")
    expect(tab.page.locator(".advice")).to_contain_text("Yes: proven")


def test_an_edited_board_is_evolved(tab, server):
    open_board(tab, server, "porch")
    tab.page.get_by_role("button", name="+ column").click()
    tab.page.get_by_role("button", name="lamp").click()
    tab.page.locator(".puzzle").click()
    expect(tab.page.locator(".board-text")).to_have_value("facing: east\n0@  0   0*  0*  0\n")
    tab.press("e")
    tab.until(lambda: tab.frame and tab.frame["length"] == 5)
    expect(tab.page.get_by_label("Program as text")).to_have_value(tab.frame["program"])
    tab.page.get_by_role("button", name="Stop").click()
    expect(tab.page.locator(".advice")).to_contain_text("Evolved: 5 commands")
