"""The starter games in every host's language."""

import re
from pathlib import Path

import pytest
from runtimes import need

from evoarena.games.starters import write_starter

PROGRAMS = {"js": "node", "gdscript": "godot", "csharp": "dotnet"}
LANGUAGES = ["js", "python", *(pytest.param(name, marks=pytest.mark.slow) for name in ("gdscript", "csharp"))]
SMALL_PPO = {"parallel_episodes": 8, "rollout_steps": 16, "validation_episodes": 4, "dense_layers": [8]}


def starter(language, *edits, has_turns=False, folder="."):
    """The game's name for commands. Python's is not compiled. `edits` are pairs of a pattern and its replacement."""
    if language in PROGRAMS:
        need(PROGRAMS[language])
    files, _ = write_starter(str(Path(folder, "coins" if has_turns else "duel")), 2, language, has_turns=has_turns)
    edits += (("state=State,", "state=State, compiled=False,"),) * (language == "python")
    text = files[0].read_text("utf-8")
    for pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, text, count=1)
        assert count, pattern
    files[0].write_text(text, "utf-8")
    return str(files[-1])


def compiled_starter(*, has_turns=False):
    return str(
        write_starter("compiled/coins" if has_turns else "compiled/duel", 2, "python", has_turns=has_turns)[0][0]
    )


def line_of(file, text):
    return 1 + next(number for number, line in enumerate(Path(file).read_text("utf-8").splitlines()) if text in line)
