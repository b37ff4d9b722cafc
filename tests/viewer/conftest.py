import os

import pytest
from browsing import PLAIN_GAMES, Server, Tab
from playwright.sync_api import expect
from support import train

import evoarena
from evoarena.viewer.app import STATIC

expect.set_options(timeout=90_000)


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(scope="session", autouse=True)
def built_page():
    need((STATIC / "main.js").exists(), "npm, which builds the viewer,")


@pytest.fixture(scope="package")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("viewer") / "runs"
    train(root / "kart/&lt;b&gt; &amp; co", epochs=3, settings={"checkpoint_seconds": 0})
    train(root / "kart/deep", epochs=1, settings={"dense_layers": [9, 5], "lstm_hidden": 4})
    return root


@pytest.fixture(scope="package")
def game_runs(tmp_path_factory):
    root, small = tmp_path_factory.mktemp("games"), {"population_size": 4, "episodes": 8, "validation_episodes": 8}
    evoarena.train(PLAIN_GAMES / "connect_four.py", run=root / "four", epochs=2, settings=small, workers=1)
    return root


@pytest.fixture(scope="package")
def server(runs):
    with Server("--runs", runs) as running:
        yield running


@pytest.fixture
def tab(browser):
    opened = Tab(browser, 1024, 768)
    yield opened
    opened.page.close()
    assert opened.problems == []
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in opened.requests)
