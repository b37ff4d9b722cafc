from pathlib import Path

import pytest

from evoarena import InputError
from evoarena.errors import suggestion
from evoarena.runs.stopping import parse_duration
from evoarena.settings import gather_overrides, parse_assignments
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.lightbot.settings import LightbotSettings


def gather(config=None, given=(), notify=print):
    return KartSettings.parse(gather_overrides(KartSettings, config, parse_assignments(given), notify))


def test_set_overrides_the_environment_which_overrides_the_file(monkeypatch):
    Path("a.toml").write_text("bpm = 90\nepoch_seconds = 1\nsigma = 1")
    monkeypatch.setenv("EVOARENA_EPOCH_SECONDS", "15")
    monkeypatch.setenv("EVOARENA_SIGMA", "2")
    settings = gather("a.toml", ["sigma=3", "optimizer=cma", "X-Range = [2, 12]"])
    assert (settings.bpm, settings.epoch_seconds, settings.sigma) == (90, 15, 3)
    assert (settings.optimizer, settings.x_range) == ("cma", (2, 12))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows_editors_work(encoding):
    Path("a.toml").write_bytes("# café\r\nbpm = 90\r\n".encode(encoding))
    assert gather("a.toml").bpm == 90


@pytest.mark.parametrize(
    ("text", "message"), [("\nbpm = = 3", "line 2"), ("[kart]\nbpm = 90", r"remove the line \[kart")]
)
def test_faulty_file_is_refused(text, message):
    Path("a.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        gather("a.toml")


def test_mistyped_variable_is_pointed_out(monkeypatch):
    monkeypatch.setenv("EVOARENA_EPOCH_SECOND", "15")
    notices = []
    gather(notify=notices.append)
    assert notices == ["Ignoring EVOARENA_EPOCH_SECOND; did you mean EVOARENA_EPOCH_SECONDS?"]


def test_durations():
    assert [parse_duration(text) for text in ("90s", "5m", "8H", "1h 30m", "2.5", 4)] == [90, 300, 28800, 5400, 2.5, 4]
    for text in ("", "soon", "-5s", "0", "5x", "nan"):
        with pytest.raises(InputError, match="expected a duration"):
            parse_duration(text)


def test_every_setting_is_documented():
    docs = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[1] / "docs").glob("*.md"))
    keys = {key for model in (KartSettings, LifeSettings, LightbotSettings) for key in model.model_fields}
    assert [key for key in keys if f"`{key}`" not in docs] == []


def test_a_suggestion_is_a_likely_slip_or_a_short_list_or_left_out():
    many = ["seed", *(f"setting_{n}" for n in range(20))]
    assert suggestion("sead", many) == "; did you mean 'seed'?"
    assert suggestion("top_speed", many) == ""
    assert suggestion("js", ["wav", "midi"]) == "; choose from wav, midi"
