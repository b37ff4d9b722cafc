"""What goes wrong in a hosted game gets one clear message, and leaves no process behind."""

import gc
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from hosting import LANGUAGES, SMALL_PPO, line_of, starter
from support import EVOARENA

import evoarena
from evoarena import Env, InputError
from evoarena.games.hosted.loopback import Loopback

IN_ACT = {
    "js": "let nearest = 0;",
    "python": "nearest = 0",
    "gdscript": "var nearest := 0",
    "csharp": "int nearest = 0;",
}
FILES = {"js": "duel.mjs", "python": "duel.py", "gdscript": "duel.gd", "csharp": "duel.cs"}
STILL = np.zeros((1, 2, 2))


def in_act(language, statement):
    return starter(language, (IN_ACT[language], lambda found: f"{found[0].rstrip(';')}; {statement}"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_printing_is_shown_for_a_while_and_does_not_disturb_the_pipe(language, capsys):
    printing = {
        "js": 'process.stdout.write("hello <evoarena:R"); console.error("x".repeat(200000));',
        "python": 'print("hello <evoarena:R", "x" * 200000, end="")',
        "gdscript": 'printraw("hello <evoarena:R"); printerr("x".repeat(200000))',
        "csharp": "Console.Write(\"hello <evoarena:R\"); Console.Error.WriteLine(new string('x', 200000));",
    }
    env = Env(in_act(language, printing[language]))
    for _ in range(30):
        env.step(STILL + 1)
    assert env.senses()[0, 0, 2] == pytest.approx(8 * 0.02 / 0.15, abs=0.01)
    printed = capsys.readouterr()
    assert (
        not printed.out
        and "hello" in printed.err
        and printed.err.count("is not shown") == 1
        and len(printed.err) < 10_000
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_exception_shows_its_own_file_and_line(language):
    raising = {
        "js": "state.missing.field = 1;",
        "python": "state.missing.field = 1",
        "gdscript": "var missing; missing.field = 1",
        "csharp": "int[] missing = null; missing[0] = 1;",
    }
    env = Env(in_act(language, raising[language]))
    with pytest.raises(InputError, match=rf"(?s){FILES[language]}(, line |:){line_of(FILES[language], 'missing')}\b"):
        env.step(STILL)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_syntax_error_shows_its_file_and_line(language):
    game = in_act(language, "wrong ) here")
    with pytest.raises(InputError, match=rf"(?s){FILES[language]}(, line |:){line_of(FILES[language], 'wrong )')}\b"):
        Env(game)


@pytest.mark.parametrize("language", ["js", "gdscript", "csharp"])
def test_a_missing_runtime_is_named(language, monkeypatch):
    game = starter(language)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"needs (Node.js|Godot|the .NET SDK) .* is not on the PATH"):
        Env(game)


def is_running(process_id):
    try:
        os.kill(process_id, 0)
    except OSError:
        return False
    return True


@pytest.mark.skipif(sys.platform == "win32", reason="it asks for processes by signal 0")
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("while (true);", "has not answered for 1 s while it takes a step"),
        (
            'console.log("last words"); process.exit(3);',
            "(?s)ended with the status 3 while it takes a step.*last words",
        ),
        ('process.kill(process.pid, "SIGKILL");', "ended by the signal SIGKILL"),
    ],
)
def test_a_hang_or_a_crash_is_named_and_ends_the_host(statement, cause, monkeypatch):
    monkeypatch.setattr("evoarena.games.hosted.host.HANG_SECONDS", 1)
    env = Env(in_act("js", statement))
    with pytest.raises(InputError, match=cause):
        env.step(STILL)
    assert not is_running(env._batch.host._pipe._child.process.pid)


def test_a_run_resumes_after_a_crash_as_if_there_had_been_none():
    crash = 'if (existsSync("crash")) process.exit(1);'
    game = starter(
        "js",
        ("const PLAYERS", 'import { existsSync } from "node:fs";\nconst PLAYERS'),
        ("let nearest = 0;", rf"\g<0> {crash}"),
    )
    options = {"epochs": 3, "workers": 1, "settings": SMALL_PPO}
    with pytest.raises(InputError, match="status 1"):
        evoarena.train(
            game, run="run", on_epoch=lambda progress: progress.row["epoch"] == 2 and Path("crash").touch(), **options
        )
    Path("crash").unlink()
    resumed = evoarena.train(game, run="run", **options)
    assert resumed.resumed_from == 2 and resumed.digest == evoarena.train(game, run="whole", **options).digest


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it asks for processes by signal 0")
def test_no_host_outlives_its_env_or_a_command_that_is_killed_while_the_game_hangs():
    hang = 'writeFileSync("id", String(process.pid)); while (true);'
    game = starter(
        "js",
        ("const PLAYERS", 'import { writeFileSync } from "node:fs";\nconst PLAYERS'),
        ("let nearest = 0;", rf"\g<0> {hang}"),
    )
    process_id = Env(game)._batch.host._pipe._child.process.pid
    gc.collect()
    assert not is_running(process_id)
    with subprocess.Popen([*EVOARENA, "check", game]) as command:
        while not (Path("id").exists() and Path("id").read_text()):
            assert command.poll() is None
            time.sleep(0.05)
        command.kill()
    for _ in range(200):
        if not is_running(int(Path("id").read_text())):
            return
        time.sleep(0.05)
    pytest.fail("the host lives on")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("maxSteps", "max_steps"), "has no `maxSteps`"),
        (("maxSteps: 100", 'maxSteps: "many"'), "`maxSteps` is 'many'"),
        (("  sense\\(", "  senze("), "no function `sense`"),
        (("export default", "export const game ="), "export default"),
        (('"lead"', '{ grid: "map", rows: 2 }'), "a sense is a name, {grid"),
        ((', "lead"', ""), "sense writes 7 numbers"),
        (("senses\\[4\\] = own.x", "senses[4] = own.z"), "the sense 'x' of seat 0 is nan"),
        (("return { players, coin: somewhere\\(random\\) };", ""), "reset fails: it must return the state"),
        (("  act\\(", "  async act("), "cannot be async"),
        (
            (
                "return { players, coin: somewhere\\(random\\) }",
                "return Object.assign((globalThis.only ??= {}), { players, coin: somewhere(random) })",
            ),
            "others are played beside it",
        ),
        (("  draw\\(", "  copy: (state) => ({ ...state }),\n  draw("), "deep copy"),
        (('0.04, "gold"', '0.04, "goald"'), "'goald' is no color"),
    ],
)
def test_check_names_a_fault_of_an_adapter(edit, cause):
    with pytest.raises(InputError) as refusal:
        evoarena.check(starter("js", edit))
    assert cause in str(refusal.value)


def test_a_game_that_does_not_repeat_is_trained_with_a_warning_and_a_misspelt_member_is_named():
    game = starter(
        "js", (r"2 \* random\(\) - 1", "(performance.now() % 1)"), ("maxSteps", "perfect_information: true, maxSteps")
    )
    said = []
    assert evoarena.train(game, run="run", epochs=1, settings=SMALL_PPO, notify=said.append).epoch == 1
    assert any("does not repeat" in line for line in said)
    assert "The game's `perfect_information` is ignored; did you mean `perfectInformation`?" in said


def test_the_socket_takes_only_a_peer_with_the_token():
    loopback = Loopback()
    address = "127.0.0.1", int(loopback.environment["EVOARENA_PORT"])
    with socket.create_connection(address) as stranger, socket.create_connection(address) as host:
        stranger.sendall(b"0" * 32)
        host.sendall(loopback.environment["EVOARENA_TOKEN"].encode() + b"ours")
        assert loopback.accept().recv(4) == b"ours" and stranger.recv(1) == b""
    loopback.close()
