"""The examples of the docs and of --help are run, with their long searches cut short."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import uvicorn
from runtimes import need
from support import FIXTURES
from typer.testing import CliRunner

import evoarena
from evoarena.cli import app
from evoarena.matches import calibration
from evoarena.viewer.app import STATIC

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
STAMP = "20270101-120000"
SHORTER = {
    "kart train": "--for=1ms --set=generated_tracks=2",
    "train": "--for=1ms --workers=1",
    "eval": "--episodes=2 --workers=1",
    "gym train": "--for=1ms --workers=1",
    "gym eval": "--episodes=2 --workers=1",
    "life run": "--ticks=200",
    "life fight": "--worlds=2 --ticks=2 --count=2",
    "life experiment": "--worlds=2 --ticks=400",
    "life signals": "--worlds=2 --ticks=10 --fork-ticks=2",
    "pods match": "--games=1 --simulations=1 --no-replays",
    "pods train": "--for=1ms --set=parallel_episodes=2 --set=validation_episodes=2",
    "pods tune": "--for=1ms --check-games=2 --set=population_size=4 --set=validation_games=2 --set=limit_ms=9000",
    "pods time-attack": "--simulations=1 --map=4",
    "lightbot evolve": "--for=50ms",
    "lightbot solve": "--for=50ms",
    "roster": "--episodes=10 --workers=1",
    "report": "--episodes=4 --for=0 --workers=1",
    "record": "--seconds=0.5",
    "play": "--no-browser --port=0",
}
ONLY_PARSED = ["--cluster", "bench", *([] if (STATIC / "main.js").exists() else ["play"])]
TRACK = "0,0\n150,0\n150,90\n0,90\n"
BOT = f"#!{sys.executable}\nprint('0 0 100\\n0 0 100')\n"
TILES = [[{"h": 1, "t": "b"}, {"h": 1, "t": "l"}]]
USERS_FILES = {
    **dict.fromkeys(["my-circuit.csv", "circuits/square.csv"], TRACK),
    **dict.fromkeys(["my-bot", "my_bot.py", "new", "old"], BOT),
    "my-car.toml": "top_speed = 55\n",
    "my-board.txt": "0@ 0 0 1*\n",
    "my-program.txt": "main: F F J X\n",
    "maps.json": json.dumps([{"direction": 1, "position": {"x": 0, "y": 0}, "map": TILES}] * 4),
    "my_game.py": "import gymnasium\ngymnasium.register('MyGame-v0', gymnasium.spec('CartPole-v1').entry_point)\n",
}
USERS_COPIES = {
    f"runs/kart/run-{STAMP}": FIXTURES / "kart-run-v1",
    f"runs/life/run-{STAMP}": FIXTURES / "foragers-run-v1",
    f"runs/gym/run-{STAMP}": FIXTURES / "gym-run-v1",
}


def commands(command=None, path="evoarena"):
    command = command or typer.main.get_command(app)
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def users_files(monkeypatch):
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=";" if sys.platform == "win32" else ":")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(calibration, "_WORK", dict.fromkeys(calibration._WORK, 1))
    monkeypatch.setattr(calibration, "_OURS", "of the docs")
    for name, text in USERS_FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)
    for name, source in USERS_COPIES.items():
        shutil.copytree(source, name)
    Path(f"runs/pods/match-{STAMP}").mkdir(parents=True)
    shutil.copy(FIXTURES / "pods-replay-v1.jsonl.gz", f"runs/pods/match-{STAMP}/game-0001.jsonl.gz")
    shutil.copy(FIXTURES / "kart-run-v1/champion.json", "my-agent.json")
    shutil.copytree(ROOT / "examples", "examples")


def run_line(line):
    if line.startswith("cc ") and shutil.which("cc"):
        subprocess.run(line, shell=True, check=True)
    if line.startswith(("node ", "godot ", "mcs ")):
        need(line.split()[0])
        quitting = " --headless --fixed-fps 60 --quit-after 600" * line.startswith("godot")
        done = subprocess.run(line + quitting, shell=True, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0 and "ERROR" not in done.stderr, done.stdout + done.stderr
    if not (found := re.match(r"(\w+=\S+ )*evoarena ([^>]*)", line)):
        return
    words = shlex.split(found[2], comments=True)
    more = next((more for name, more in SHORTER.items() if found[2].startswith(name)), "").split()
    if set(words) & set(ONLY_PARSED):
        *_, command = (command for path, command in commands() if f"evoarena {found[2]}".startswith(path))
        command.make_context("evoarena", words[words.index(command.name) + 1 :])
        return
    if words[0] == "export" and words[1].startswith("levels/") and not Path(words[1]).exists():
        Path("levels").mkdir(exist_ok=True)  # so short a run may have had no levels
        shutil.copy("my-agent.json", words[1])
    environment = dict(pair.split("=") for pair in (found[1] or "").split())
    result = CliRunner().invoke(app, words + more, env=environment, catch_exceptions=False)
    # An agent that was trained for a millisecond may fail its audit or have no levels, a search may find nothing,
    # and the stand-in bots forfeit.
    assert result.exit_code in ((0, 1) if {"audit", "roster", "evolve", "match"} & set(words[:2]) else (0,)), (
        line,
        result.output,
    )


@pytest.mark.parametrize("page", [page for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()])
def test_the_examples_of_a_page_run(page, users_files):
    for language, text in blocks(page):
        if named := re.match(r"(?:#|//|<!--) ([\w/]+\.\w+)( -->)?\n", text):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(text)
        elif language == "python" and not text.startswith("@"):
            exec(text, {})
        elif language == "c":
            Path("game.c").write_text(text)
        elif language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                run_line(line)


def test_every_help_has_an_example_that_runs(users_files):
    examples = {}
    for path, command in commands():
        assert "Example:" in CliRunner().invoke(app, [*path.split()[1:], "--help"]).output
        assert path in command.epilog
        examples[command.epilog.removeprefix("Example: ")] = None
    for example in examples:
        run_line(example)


def test_links_lead_somewhere():
    for path in PAGES.values():
        for target, heading in re.findall(r"\]\(([^)#:]+)#?([^):]*)\)", path.read_text(encoding="utf-8")):
            assert (path.parent / target).exists(), (path, target)
            content = (
                (path.parent / target).read_bytes().lower().replace(b"-", b" ").replace(b",", b"") if heading else b""
            )
            assert not heading or f"# {heading.replace('-', ' ')}\n".encode() in content, (path, target, heading)


def test_the_public_names_are_the_documented_ones():
    listed = re.findall(r"^\| `(evoarena[\w.]*)` \| (.*) \|$", PAGES["api"].read_text(encoding="utf-8"), re.MULTILINE)
    assert listed
    for module, names in listed:
        public = __import__(module, fromlist=["__all__"])
        exported = {name for name in public.__all__ if not isinstance(getattr(public, name), type(evoarena))}
        assert exported == set(re.findall(r"`(\w+)`", names))
        assert all(getattr(public, name).__doc__ for name in exported)
