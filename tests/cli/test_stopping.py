"""However a command is stopped, it is quiet, keeps what it can, and leaves no process behind."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from support import EVOARENA, TINY_FLAGS, rows_without_timings, train

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="sends POSIX signals, and looks into /proc"),
]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
ENDLESS_EPOCH = {"epoch_seconds": 86400, "population_size": 400}


def start_training(*flags):
    """Start a run, and wait until it has added a row."""
    rows = Path("run/run.csv")
    before = rows.read_text().count("\n") if rows.exists() else 0
    command = [*EVOARENA, "kart", "train", "--run", "run", *TINY_FLAGS, *flags]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and (not rows.exists() or rows.read_text().count("\n") <= before):
        time.sleep(0.002)
    return process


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


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_signal_saves_and_exits_quietly(number):
    process = start_training("--for=5m", "--json")
    process.send_signal(signal.Signals[number])
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (0, False)
    assert Path(f"run/epoch_{json.loads(output)['epoch']:04d}.chk").exists()


def test_a_closed_pipe_saves_as_a_signal_does():
    process = subprocess.Popen([*EVOARENA, "kart", "train", "--run=run", "--for=1h", *TINY_FLAGS], **PIPES)
    next(line for line in process.stderr if line.startswith("epoch"))
    process.stderr.close()
    process.stdout.close()
    assert process.wait(timeout=120) == 0
    assert Path(f"run/epoch_{int(rows_without_timings('run')[-1]['epoch']):04d}.chk").exists()


STUCK = """
import sys, numba
from evoarena import cli
from evoarena.learners.evolution.scoring import Scorer

@numba.njit("(int64,)", nogil=True)
def spin(n):
    while n:
        n = (n * 3 + 1) | 1
    return n

Scorer.score = lambda *_: (print("stuck", flush=True), spin(1))
cli.main()
"""


def test_a_second_signal_ends_compiled_code_that_never_returns():
    with subprocess.Popen([sys.executable, "-c", STUCK, "kart", "train", *TINY_FLAGS], **PIPES) as process:
        try:
            assert process.stdout.readline() == "stuck\n"
            for _ in range(2):
                time.sleep(0.3)
                assert process.poll() is None
                process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) == 130
        finally:
            process.kill()


def test_a_second_signal_ends_a_long_epoch_in_a_program_too():
    def insist():
        while not Path("run/settings.toml").exists() or signal.getsignal(signal.SIGINT) is usual:
            time.sleep(0.01)
        for _ in range(2):
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGINT)

    usual = signal.getsignal(signal.SIGINT)
    threading.Thread(target=insist, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        train(settings=ENDLESS_EPOCH, workers=2)


def test_a_signal_while_compiling_gives_no_traceback():
    environment = os.environ | {"EVOARENA_CACHE_DIR": str(Path("cache").resolve())}
    process = subprocess.Popen([*EVOARENA, "kart", "eval", "champion"], env=environment, **PIPES)
    assert process.stderr.readline().startswith("Compiling")
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60), process.returncode) == (("", ""), 130)


STUBBORN = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.fork()
open(f"{os.getpid()}.pid", "w").close()
time.sleep(100)
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    "command",
    [
        ["pods", "match", f"{sys.executable} stubborn.py", "heuristic", "--games=1", "--first-limit-ms=60000"],
        ["gym", "train", "stubborn:Game-v0", "--workers=1"],
    ],
)
def test_no_bot_or_worker_outlives_a_killed_parent(command):
    Path("stubborn.py").write_text(STUBBORN)
    with subprocess.Popen([*EVOARENA, *command], stderr=subprocess.DEVNULL) as process:
        while len(pids := [path.stem for path in Path().glob("*.pid")]) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        assert all(map(is_running, pids))
        process.kill()
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
