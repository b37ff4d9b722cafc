import json
from pathlib import Path

import numpy as np
import pytest
from support import TINY_FLAGS, cli, train

from evoarena import kart


def test_train_reports_progress_and_compares_with_the_teacher():
    done = cli("kart", "train", "--epochs", 2, *TINY_FLAGS)
    assert done.returncode == 0, done.stderr
    assert all(word in done.stderr for word in ("epoch 2", "drive", "algebra", "beat", "network passes/s", "left"))
    assert all(word in done.stdout for word in ("teacher", "meadow", str(Path("runs/kart/run-"))))


def test_json_is_one_object_and_agrees_with_the_api():
    report = json.loads(cli("kart", "train", "--epochs", 3, "--run", "a", "--seed", 5, "--json", *TINY_FLAGS).stdout)
    assert (report["run"], report["epoch"], report["digest"]) == ("a", 3, train(seed=5).digest)
    assert report["agent_steps"] > 0 < report["seconds"]


def test_eval_writes_telemetry_in_the_tracks_coordinates():
    angles = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    np.savetxt("far.csv", np.column_stack([5000 + 200 * np.cos(angles), 70 * np.sin(angles)]), delimiter=",")
    flags = ["--track", "far.csv", "--laps", 1, "--questions", 7, "--telemetry", "t.csv", "--json"]
    report = json.loads(cli("kart", "eval", "teacher", *flags).stdout)
    assert (report["finished"], report["asked"], report["barrier_hits"]) == (True, 7, 0)
    assert Path("t.csv").read_text().startswith("t,x,y,heading,speed\n")
    t, x, y, heading, speed = np.loadtxt("t.csv", delimiter=",", skiprows=1).T
    assert (x[0], y[0], heading[0], speed[0]) == pytest.approx((5200, 0, np.pi / 2, 0), abs=0.01)
    assert np.diff(t) == pytest.approx(1 / 60, abs=1e-5)
    assert t[-1] == pytest.approx(report["best_lap_s"], abs=0.02)
    assert np.abs(np.diff(x + 1j * y)) * 60 == pytest.approx(speed[1:], abs=1e-3)
    assert np.abs(np.diff(x + 1j * y, 2)).max() * 3600 < 12.05
    assert report["best_lap_s"] == kart.evaluate("teacher", track="far.csv", laps=1, questions=7).best_lap_s


def test_plot_draws_a_run():
    train("a $b$ run")
    assert cli("plot", "a $b$ run", "--out", "curves.svg").returncode == 0
    assert all(title in Path("curves.svg").read_text() for title in ("Validation: algebra", "a $b$ run"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("kart train --track bad.csv", "bad.csv: line 2"),
        ("kart train --set sigam=1", "did you mean 'sigma'"),
        ("kart train --set sigma", "key=value"),
        ("kart train --for soon", "expected a duration"),
        ("kart train --workers 0", "workers must be"),
        ("kart train --run bad.csv", "is a file"),
        ("kart eval [bold]nobody", "[bold]nobody: no such agent"),
        ("kart eval bad.csv", "not a whole agent file"),
        ("kart eval teacher --laps 0", "laps"),
        ("plot . --out a.png", "not a run folder"),
        ("bench cart", "did you mean 'kart'"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(command, message):
    Path("bad.csv").write_text("1,2\n3,nan\n")
    done = cli(*command.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
