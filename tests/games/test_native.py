"""Games in C."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support import EXAMPLES, SMALL_GAME, begun, build, rows_without_timings

import evoarena
from evoarena import InputError
from evoarena.evaluators import breadcrumbs
from evoarena.games.loading import load_game
from evoarena.games.native.shared_library import SharedLibrary
from evoarena.games.starters import write_starter

pytestmark = pytest.mark.slow

SNAKE = (EXAMPLES / "snake.c").read_text()
ATE = "s->hunger = 0;"


def test_snake_in_c_is_its_python_twin_bit_for_bit_and_draws_the_same():
    games = build(EXAMPLES / "snake.c"), EXAMPLES / "snake.py"
    c, python = (evoarena.train(game, epochs=6, settings=SMALL_GAME, workers=1) for game in games)
    assert (c.digest, c.agent_steps) == (python.digest, python.agent_steps)
    native, compiled = (load_game(game, print) for game in games)
    native.spec = SharedLibrary(native.source).spec
    assert sorted(begun(native, 3).draw().shapes) == sorted(begun(compiled, 3).draw().shapes)


def test_a_crash_after_some_learning_names_the_function_and_the_mended_game_resumes():
    Path("game.c").write_text(SNAKE.replace(ATE, f"{ATE} if (s->length > 12) *(volatile int *)8 = 1;"))
    options = {"run": "run", "workers": 1, "settings": {"population_size": 32}}
    with pytest.raises(InputError, match="act crashed: Segmentation fault"):
        evoarena.train(build("game.c"), epochs=500, **options)
    saved = len(rows_without_timings("run"))
    Path("game.c").write_text(SNAKE)
    assert evoarena.train(build("game.c"), epochs=saved + 1, **options).resumed_from == saved > 0
    assert Path(f"run/champion-epoch_{saved:04d}.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(void)player;", "senses[8] = player;", "sense fails at step 1 .* beyond the end of the senses"),
        ("sizeof(State)", "sizeof(State) - 16", "reset fails .* beyond the end of the state"),
        ("evoarena_get_game", "other_name", "exports no function evoarena_get_game"),
    ],
)
def test_a_fault_in_c_is_named(old, new, message):
    Path("game.c").write_text(SNAKE.replace(old, new))
    with pytest.raises(InputError, match=message):
        evoarena.check(build("game.c"))


def test_a_function_that_never_returns_is_named():
    Path("game.c").write_text(SNAKE.replace("(void)player;", "for (volatile int i = player; !i;);"))
    with pytest.raises(InputError, match=f"sense has not returned after {breadcrumbs.HANG_SECONDS} s"):
        evoarena.check(build("game.c"))


def test_a_game_in_cpp_exports_its_entry_even_with_hidden_symbols():
    if not shutil.which("c++"):
        pytest.skip("there is no C++ compiler")
    write_starter("game", 2, "c")
    flags = ["-x", "c++", "-std=c++20", "-fvisibility=hidden", "-Wall", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["c++", *flags, "game.c", "-o", "game.so"], check=True)
    assert SharedLibrary(str(Path("game.so").resolve())).spec.scripted == ("chaser",)
