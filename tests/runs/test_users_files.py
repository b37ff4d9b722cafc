"""No command harms a file that is not its own, and no run is taken up or passed over by mistake."""

import math
import os
import shutil
from pathlib import Path

import pytest
from support import CORRIDOR, FIXTURES, SMALL_WORLD, circle, rows_without_timings, train
from typer.testing import CliRunner

from evoarena import InputError, custom, kart, life, pods
from evoarena.cli import app
from evoarena.worlds.kart.kart_settings import PRESETS
from evoarena.worlds.kart.training.kart_task import KartTask


def snapshot(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("name", ["run.csv", ".x.partial", "settings.toml", "epoch_0001.chk", "notes.txt"])
def test_a_folder_that_is_not_a_run_is_refused_untouched(name, fresh):
    Path("mine").mkdir()
    Path("mine", name).write_text('world = "round"\n')
    with pytest.raises(InputError, match=f"is not an evoarena run, and holds {name}"):
        train("mine", fresh=fresh)
    assert [(path.name, path.read_text()) for path in Path("mine").iterdir()] == [(name, 'world = "round"\n')]


def test_only_our_own_half_written_files_are_cleared_away():
    train()
    for name in (".x.partial", ".epoch_0009.chk.partial"):
        Path("run", name).touch()
    train(epochs=4)
    pods.match(["heuristic"] * 2, games=1, replays="run")
    assert [path.name for path in Path("run").glob(".*.partial")] == [".x.partial"]


def test_rows_without_a_checkpoint_are_set_aside_and_not_emptied():
    train("other")
    Path("run").mkdir()
    shutil.copy("other/settings.toml", "run")
    Path("run/run.csv").write_text("day,laps\n1,20\n")
    train()
    assert Path("run/run.csv.old").read_text() == "day,laps\n1,20\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("export a.json --to c --out a.json", "is also what this command reads"),
        ("export a.json --to c --out link.h", "is also what this command reads"),
        ("export a.json --to c --out a.onnx", "end the name in .h"),
        ("export a.json --to wav --out kart/champion.json", "a run's own files"),
        ("kart eval teacher --track tracks/t.csv --telemetry tracks/../tracks/t.csv", "is also what"),
        ("kart eval teacher --track tracks --telemetry tracks/t.csv", "is also what"),
        ("kart eval teacher --telemetry kart/run.csv", "a run's own files"),
        ("kart eval teacher --telemetry t.xlsx", "end the name in .csv"),
        ("life phylogeny life --out life/run.csv", "a run's own files"),
        ("life phylogeny life --out tree.json", "end the name in .csv"),
    ],
)
def test_an_output_replaces_no_input_and_fits_its_name(command, message):
    for world in ("kart", "life"):
        shutil.copytree(FIXTURES / f"{world}-run-v1", world)
    shutil.copy("kart/champion.json", "a.json")
    os.link("a.json", "link.h")
    Path("tracks").mkdir()
    Path("tracks/t.csv").write_text("0,0\n150,0\n150,90\n0,90\n")
    before = snapshot()
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert snapshot() == before


def test_fresh_moves_nothing_until_the_new_run_can_start():
    life.run(run="life", ticks=2, settings=SMALL_WORLD)
    shutil.copytree(FIXTURES / "custom-run-v1", "custom")
    before = snapshot()
    with pytest.raises(InputError, match=r"missing\.png"):
        life.run(run="life", ticks=2, fresh=True, settings={"terrain": "missing.png"})
    with pytest.raises(InputError, match="limit"):
        custom.train(CORRIDOR, run="custom", epochs=1, fresh=True, settings={"dense_layers": [1024] * 4})
    assert snapshot() == before


def test_fresh_keeps_tracks_that_are_given_again():
    train(tracks=circle(80), epochs=1)
    train(tracks=circle(80), epochs=1, fresh=True)
    assert train(epochs=2).digest == train("other", 2, tracks=circle(80)).digest


def test_the_newest_run_is_the_one_that_saved_last_whatever_its_name():
    for name, saved in {"run-20300101-000000": 1e9, "run-best": 3e9, "run-zzzzzzzzzzzzzzzzzzzzzzz": 2e9}.items():
        train(f"runs/kart/{name}", 1)
        os.utime(f"runs/kart/{name}/epoch_0001.chk", (saved, saved))
    assert train(None, 2).run.name == "run-best"


@pytest.mark.parametrize("broken", [["settings.toml"], ["settings.toml", "epoch_0001.chk"]])
def test_a_broken_newest_run_is_named_and_not_passed_over(broken):
    train(None, 1)
    newest = train(None, 1, fresh=True).run
    for name in broken:
        (newest / name).write_text("{")
    with pytest.raises(InputError, match=f"{newest.name}.settings.toml: is not valid TOML"):
        train(None, 2)


def test_a_run_that_never_finished_an_epoch_passes_nothing_on():
    unborn = train(None, 1, {"sigma": 7}).run
    (unborn / "epoch_0001.chk").unlink()
    assert train(None, 1).digest == train("plain", 1).digest


def test_a_deleted_line_goes_back_to_the_presets_value():
    train(settings={"learning_rate": 0.5})
    path, notices = Path("run/settings.toml"), []
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if not line.startswith(("learning_rate", "sigma ", "preset"))))
    kart.train(run="run", epochs=4, notify=notices.append)
    assert notices[1:] == [f"Changing learning_rate from 0.5 to {PRESETS['fast']['learning_rate']}."]


def test_a_run_in_which_no_member_is_finite_saves_and_stops_with_the_cause(monkeypatch):
    measure = KartTask.measure
    monkeypatch.setattr(
        KartTask, "measure", lambda task, genomes, n: measure(task, genomes * (math.nan if n > 2 else 1), n)
    )
    with pytest.raises(InputError, match="every member failed in epoch 4: no drive or algebra or beat was finite"):
        train(epochs=9, settings={"checkpoint_seconds": 999})
    assert Path("run/epoch_0003.chk").exists() and len(rows_without_timings("run")) == 3
