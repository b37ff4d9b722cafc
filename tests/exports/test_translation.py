"""Portable code gives the same numbers in Python and in every language that it is translated to."""

import json
import math
import subprocess
from pathlib import Path

import pytest
from runtimes import STRICT_C, need

from evoarena.exports import csharp, gdscript, javascript, portable
from evoarena.exports.c_translation import in_c
from evoarena.exports.classes import PortableClass

# A game-tree search over an object that it holds, then a softmax: the features that the exports' own code does not use.
NIM = """
class Nim:
    def __init__(self, heaps: int) -> None:
        self._heaps: Ints = ints(heaps)
        self._legal: Flags = flags(2 * heaps)
        for heap in range(len(self._heaps)):
            self._heaps[heap] = heap + 1

    def legal(self) -> Flags:
        for move in range(len(self._legal)):
            self._legal[move] = self._heaps[move // 2] > move % 2
        return self._legal

    def play(self, move: int, sign: int) -> None:
        if sign == 0:
            return
        self._heaps[min(move // 2, len(self._heaps) - 1)] -= sign * abs(-1 - move % 2)
"""
SEARCH = """
class Agent:
    def __init__(self) -> None:
        self._game: Nim = Nim(3)
        self._shares: Doubles = doubles(6)

    def run(self) -> Doubles:
        shares: Doubles = self._shares
        for move in range(len(self._game.legal())):
            shares[move] = self._try(move) if self._game.legal()[move] else log(0.01)
        self._softmax(shares)
        return self._shares

    def _try(self, move: int) -> float:
        self._game.play(move, 1)
        allowed: Flags = flags(6)
        self._copy(self._game.legal(), allowed)
        best = -1.0
        for reply in range(len(allowed)):
            if not allowed[reply]:
                continue
            best = max(best, 0.9 * self._try(reply))
        self._game.play(move, -1)
        return -best

    def _copy(self, source: Flags, target: Flags) -> None:
        for i in range(len(source)):
            target[i] = source[i]

    def _softmax(self, values: Doubles) -> None:
        total = 0.0
        for i in range(len(values)):
            total += exp(values[i])
        self._scale(values, total)

    def _scale(self, values: Doubles, total: float) -> None:
        for i in range(len(values)):
            values[i] = exp(values[i]) / total
"""
C_MAIN = r"""
int main(void) {
    my_agent agent;
    my_agent_init(&agent);
    const double *shares = my_agent_run(&agent);
    for (int i = 0; i < 6; i++) printf("%s%.12f", i ? "," : "[", shares[i]);
    puts("]");
    return 0;
}
"""
CSHARP_MAIN = 'class P { static void Main() { Console.WriteLine("[" + string.Join(",", new Agent().Run()) + "]"); } }'
GODOT_MAIN = 'extends SceneTree\nfunc _init():\n\tprint(JSON.stringify(load("res://a.gd").new().run()))\n\tquit()\n'


def translated(language, classes):
    return "\n".join(line for lines in language.translate(classes) for line in lines) + "\n"


def programs(classes):
    """For each language: its files, and the commands that run them."""
    in_js = translated(javascript._JavaScript(), classes) + "console.log(JSON.stringify([...new Agent().run()]));"
    in_csharp = f"using System;\n{translated(csharp._CSharp(), classes)}{CSHARP_MAIN}"
    in_gdscript = translated(gdscript._GDScript(), classes)
    c_files = {"a.c": in_c(reversed(classes), "my", {"heaps": 4}) + C_MAIN}
    return {
        "js": ({"a.mjs": in_js}, ["node a.mjs"]),
        "csharp": ({"a.cs": in_csharp}, ["mcs -warnaserror a.cs", "mono a.exe"]),
        "gdscript": ({"a.gd": in_gdscript, "main.gd": GODOT_MAIN}, ["godot --headless -s main.gd"]),
        "c": (c_files, [f"cc {STRICT_C} a.c -o a -lm", "./a"]),
        "c++": (c_files, ["c++ -Wall -Wextra -Werror -x c++ a.c -o a", "./a"]),
    }


@pytest.mark.slow
@pytest.mark.parametrize("language", ["js", "csharp", "gdscript", "c", "c++"])
def test_a_search_gives_what_python_does(language, monkeypatch):
    exec(NIM + SEARCH, names := vars(portable) | {"exp": math.exp, "log": math.log})
    expected = names["Agent"]().run().tolist()
    files, commands = programs([PortableClass(SEARCH), PortableClass(NIM)])[language]
    need(commands[0].split()[0])
    monkeypatch.setenv("HOME", str(Path.cwd()))
    for name, text in files.items():
        Path(name).write_text(text)
    *_, output = (subprocess.check_output(command.split(), text=True, timeout=120) for command in commands)
    assert len(set(expected)) > 2
    assert json.loads(output[output.index("[") :]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "line",
    [
        "half = size / 2",
        "for i in range(0, size, 2): size += 1",
        "root = cbrt(2.0)",
        "values: Floats = floats(size)",
        "self._values: Floats = floats(size)",
    ],
)
def test_what_would_differ_from_python_is_not_translated(line):
    source = f"class Agent:\n    def __init__(self, size: int) -> None:\n        {line}"
    with pytest.raises(SyntaxError, match="not portable"):
        in_c([PortableClass(source)], "my", {})
