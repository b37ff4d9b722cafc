import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Tests work in a folder of their own, and without the developer's settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state" / tmp_path.name))
    for name in list(os.environ):
        if name.startswith("EVOARENA_") and name != "EVOARENA_CACHE_DIR":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "kart").is_dir():
        pytest.skip("other people's data is not beside the checkout, in ../shared")
    return folder


@pytest.fixture(scope="session")
def browser():
    """A process can run only one Playwright at a time."""
    from browsing import chromium, chromium_path

    if not chromium_path():
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)("Chromium is not installed")
    with chromium() as running:
        yield running
