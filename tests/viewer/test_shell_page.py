from playwright.sync_api import expect

TAKEN_KEYS = "window.taken = []; addEventListener('keydown', event => event.defaultPrevented && taken.push(event.key))"


def test_home_leads_to_each_world_and_keys_stay_out_of_dialogs_and_shortcuts(tab, server):
    page = tab.page
    tab.visit(server, "Lightbot")
    for world in ("Life", "Pods"):
        tab.go(world)
        expect(page).to_have_title(f"{world} · evoarena")

    page.evaluate(TAKEN_KEYS)
    tab.press("Alt+d", "Alt+ArrowUp", "Control+b", "Meta+v", "w")
    assert page.evaluate("taken") == ["w"]

    pause, hangar = page.get_by_role("button", name="Pause"), page.locator("dialog.hangar")
    tab.click("Hangar")
    tab.press("p", "h")
    hangar.get_by_text("Replays", exact=True).click()
    expect(hangar).to_be_visible()
    tab.press("g")
    expect(hangar).to_be_hidden()
    expect(pause).not_to_have_attribute("aria-pressed", "true")
    tab.press("p", "?")
    expect(page.locator("dialog.help")).to_contain_text("Go back one turn")
    page.mouse.click(5, 400)
    expect(page.locator("dialog.help")).to_be_hidden()
    expect(pause).to_have_attribute("aria-pressed", "true")

    tab.back()
    expect(page).to_have_title("Life · evoarena")
