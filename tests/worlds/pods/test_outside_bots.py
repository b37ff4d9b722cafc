"""Bots as people write them: for the contest's editor, without a `#!` line, or with a line too many."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from evoarena import InputError, pods
from evoarena.worlds.pods.arena.launching import split_command

PYTHON_BOT = """
import os, time
for turn in range(1, 999):
    _, _, x, y, _, _ = input().split()
    input()
    if turn == int(os.environ.get("BOOST_ON", 0)):
        print(1, 2, "BOOST")
        time.sleep(float(os.environ["PAUSE"]))
        x, y = 3, 4
    print(x, y, 100)
"""
CONTEST_BOT = """
for (;;) {
  const [, , x, y] = readline().split(" ");
  readline();
  printErr("aiming at", x);
  print(x, y, 100);
}
"""
READLINE_MODULE_BOT = """
const readline = require("readline");
readline.createInterface({input: process.stdin}).on("line", (line) => {
  const [, , x, y] = line.split(" ");
  if (y) console.log(`${x} ${y} 100`);
});
"""
CHUNK_BOT = """
process.stdin.on("data", (turn) => {
  const [, , x, y] = String(turn).split(" ");
  console.log(`${x} ${y} 100`);
});
"""
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


def play(command, **options):
    patient = {"limit_ms": 20_000, "first_limit_ms": 60_000}
    return pods.match([command, "starter"], league="bronze", games=1, laps=1, maps=4, **patient, **options)


@needs_node
@pytest.mark.parametrize(
    ("code", "command"),
    [(CONTEST_BOT, "bot.js"), (CONTEST_BOT, "node bot.js"), (READLINE_MODULE_BOT, "bot.js"), (CHUNK_BOT, "bot.js")],
    ids=["contest", "contest under node", "readline module", "data events"],
)
def test_a_javascript_bot_finishes_its_game(code, command):
    Path("bot.js").write_text(code)
    assert play(command).endings == {"finish": 1}


@pytest.mark.parametrize("first_line", [b"", b"#!/usr/bin/env python3\r\n"])
def test_a_script_that_the_system_cannot_run_gets_its_interpreter(first_line):
    Path("my bots").mkdir()
    (script := Path("my bots", "bot.py")).write_bytes(first_line + PYTHON_BOT.encode())
    script.chmod(0o755)
    assert play(str(script)).endings == {"finish": 1}


@pytest.mark.skipif(os.name != "posix", reason="needs #!")
def test_a_script_that_names_its_interpreter_keeps_it():
    Path("bot.py").write_text("#!/usr/bin/env pypy\n")
    Path("bot.py").chmod(0o755)
    assert split_command("./bot.py 3").words == [str(Path("bot.py").absolute()), "3"]


def test_a_missing_interpreter_is_named(monkeypatch):
    Path("bot.rb").touch()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="needs the program 'ruby'"):
        play("bot.rb")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what a bot has read")
@pytest.mark.parametrize("turn", [1, 7])
@pytest.mark.parametrize("pause", [0, 0.001, 0.05])
def test_an_extra_line_is_shown_with_its_own_turn_however_late_it_comes(turn, pause):
    Path("bot.py").write_text(PYTHON_BOT)
    (fault,) = play(f"BOOST_ON={turn} PAUSE={pause} bot.py", replays="games").faults
    assert f"On turn {turn}, " in fault
    assert fault.endswith("wrote 2 lines, where one line was due: '1 2 BOOST', '3 4 100'")
    assert next(pods.replay("games/game-0001.jsonl.gz"))["end"] == "forfeit"
