import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import EVOARENA, SMALL_WORLD, TINY_FLAGS, cli

pytestmark = pytest.mark.slow

WITHOUT_POSIX = """
import os
for name in "fork forkpty sched_getaffinity sched_setaffinity".split():
    vars(os).pop(name, None)
from evoarena.cli import main
main()
"""


@pytest.mark.parametrize(
    "command", [["kart", "train", "--epochs=1", *TINY_FLAGS], ["gym", "train", "CartPole-v1", "--epochs=1"]]
)
def test_training_needs_neither_fork_nor_processor_affinity(command):
    done = subprocess.run([sys.executable, "-c", WITHOUT_POSIX, *command], capture_output=True, text=True, timeout=300)
    assert (done.returncode, "Done at epoch 1" in done.stdout) == (0, True), done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_output_to_a_full_disk_gets_a_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*EVOARENA, "lightbot", "boards"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "Error: the output: No space left on device\n")


def test_a_console_without_unicode_gets_every_result():
    flags = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    world = [f"--set={key}={value}" for key, value in SMALL_WORLD.items()]
    for command, expected in [
        (["life", "experiment", "--worlds=2", "--ticks=5", *world], "B - A"),
        (["life", "run", "--ticks=1", "--run=σ", *world], "Saved in \\u03c3"),
    ]:
        done = cli(*command, **flags)
        assert (done.returncode, expected in done.stdout) == (0, True), done.stderr
