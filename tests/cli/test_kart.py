import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import EVOARENA, TINY_FLAGS, cli, rows_without_timings, train

from evoarena import kart

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def test_train_reports_progress_and_compares_with_the_teacher():
    done = cli("kart", "train", "--epochs", 2, *TINY_FLAGS)
    assert done.returncode == 0, done.stderr
    assert all(word in done.stderr for word in ("epoch 2", "drive", "algebra", "beat", "steps/s", "left"))
    assert all(word in done.stdout for word in ("teacher", "meadow", str(Path("runs/kart/run-"))))


def test_json_is_one_object_and_agrees_with_the_api():
    report = json.loads(cli("kart", "train", "--epochs", 3, "--run", "a", "--seed", 5, "--json", *TINY_FLAGS).stdout)
    assert (report["run"], report["epoch"], report["digest"]) == ("a", 3, train(seed=5).digest)
    assert report["agent_steps"] > 0 < report["seconds"]


def start_training(*flags):
    """Start a run, and wait until it has added a row."""
    rows = Path("run/run.csv")
    before = rows.read_text().count("\n") if rows.exists() else 0
    command = [*EVOARENA, "kart", "train", "--run", "run", *TINY_FLAGS, *flags]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and (not rows.exists() or rows.read_text().count("\n") <= before):
        time.sleep(0.002)
    return process


@posix_only
def test_killed_run_resumes_to_the_same_end():
    rng = random.Random(0)
    for workers in (1, 2, 3, 2, 1):
        process = start_training(
            "--epochs=100000", f"--workers={workers}", f"--set=checkpoint_seconds={workers // 2 / 20}"
        )
        time.sleep(rng.uniform(0, 0.15))
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    epochs = Path("run/run.csv").read_text().count("\n") + 3
    resumed = train(epochs=epochs)
    assert resumed.resumed_from > 0
    assert resumed.digest == train("unbroken", epochs).digest
    assert rows_without_timings("run") == rows_without_timings("unbroken")


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_saves_and_exits_quietly(number):
    process = start_training("--for=5m", "--json")
    process.send_signal(number)
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (0, False)
    assert Path(f"run/epoch_{json.loads(output)['epoch']:04d}.chk").exists()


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
