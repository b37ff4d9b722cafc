import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from evoarena.children import Child

GRANDCHILD = """
import time
from filelock import FileLock
with FileLock("alive"):
    open("started", "w").close()
    time.sleep(600)
"""
CHILD = """
import signal, subprocess, sys, time
from evoarena.children import listen_to_parent

def save(*_):
    time.sleep(0.2)
    open("saved", "w").close()
    sys.exit()

signal.signal(getattr(signal, "SIGBREAK", signal.SIGTERM), save)
listen_to_parent()
subprocess.Popen([sys.executable, "grandchild.py"])
while "--leave" not in sys.argv:
    time.sleep(0.01)
"""
PARENT = """
import os, sys
from evoarena.children import Child
with Child([sys.executable, "child.py"], grace=3):
    if input() == "crash":
        os._exit(1)
"""


@pytest.fixture(autouse=True)
def programs(isolated):
    Path("grandchild.py").write_text(GRANDCHILD)
    Path("child.py").write_text(CHILD)


def wait_for_grandchild():
    deadline = time.monotonic() + 120
    while not Path("started").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    with pytest.raises(Timeout):
        FileLock("alive").acquire(blocking=False)


def assert_grandchild_ends():
    """The system frees a process's lock when the process ends."""
    with FileLock("alive", timeout=60) as lock:
        assert lock.is_locked


@pytest.mark.parametrize("ending", ["close", "crash"])
def test_a_child_saves_and_its_descendants_end_however_the_parent_ends(ending):
    with subprocess.Popen([sys.executable, "-c", PARENT], stdin=subprocess.PIPE, text=True) as parent:
        wait_for_grandchild()
        parent.communicate(ending)
    assert_grandchild_ends()
    assert Path("saved").exists()


def test_descendants_end_even_if_the_child_has_left_them():
    with Child([sys.executable, "child.py", "--leave"]) as child:
        assert child.process.wait() == 0
        wait_for_grandchild()
    assert_grandchild_ends()
