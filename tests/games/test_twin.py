"""Machine code held against the plain interpreter."""

import dataclasses
import math
import random
import re
import runpy
from pathlib import Path
from random import choice

import numpy as np
import pytest

import evoarena
from evoarena import InputError, custom
from evoarena.games.compiled.chance import hidden_chance
from evoarena.games.compiled.compiled_game import _UNCOMPILED, CompiledGame
from evoarena.games.loading import load_game

EXAMPLES = Path(__file__).parents[2] / "examples"
START = np.ones(2)


class State:
    probe: int = 0
    step: int = 0
    x: float = 0.0
    tenth: float = 0.1
    money: float = 20_000_000.0
    count: int = 0
    small: np.ndarray = np.full(2, 3, np.int8)
    place: np.ndarray = np.zeros(2)
    before: np.ndarray = np.zeros(2)


def probe(state):
    zero = state.step - 2
    if state.probe == 1:
        state.count += 0.5
    elif state.probe == 2:
        state.money += 1
    elif state.probe == 3:
        state.small[0] = 100 * state.step
    elif state.probe == 4:
        return state.small[0] * 100
    elif state.probe == 5:
        return min(1.0, 1.0 / zero)
    elif state.probe == 6:
        return 2**-state.step
    elif state.probe == 7:
        state.before = state.place
        state.place[1] += 1
    elif state.probe == 8:
        state.place = START
        state.place[0] += 1
    elif state.probe == 9:
        state.count = state.step * 2**62 * 3
    elif state.probe == 10:
        state.money += 1000.5  # which loses more, and is not to blame
        return 1.0 * (state.tenth == 0.1)
    elif state.probe == 11:
        return 7 // zero
    elif state.probe == 12:
        return state.small[state.step]
    elif state.probe == 13:
        state.place = np.zeros(3)
    elif state.probe == 14:
        return state.place[:zero].min()
    return 0.0


def reset(state, dice):
    state.x = 0.1 + 0.8 * custom.uniform(dice)


def sense(state, senses):
    senses[0] = math.sin(9 * state.x)


def act(state, actions, dice):
    state.x = 3.9 * state.x * (1 - state.x)  # chaotic, so that any rounding grows
    state.step += 1
    reward = (probe(state) if state.step == 2 else 0.0) + (actions[0] > state.x)
    return reward, False


WORLD = custom.World(
    name="probes", state=State, senses=["x"], actions=["a"], max_steps=200, reset=reset, sense=sense, act=act
)


def findings(number):
    """The probe is chosen once the game has its fingerprint, so that all share their machine code."""
    game = CompiledGame(WORLD)
    game._layout.defaults["probe"] = number
    game.first_state = game._layout.first()
    return game.self_check()


def line_of(message):
    """The line that a message points to, which it must quote rightly."""
    file, number, quoted = re.fullmatch(r"  (.*), line (\d+): (.*)", message.splitlines()[-1]).groups()
    assert Path(file).read_text(encoding="utf-8").splitlines()[int(number) - 1].strip() == quoted
    return quoted


def test_a_chaotic_game_raises_no_alarm():
    assert findings(0) == (None, None)


@pytest.mark.parametrize(
    ("number", "cause", "line"),
    [
        (1, "'count' is 0 when compiled and 0.5 in Python.*whole numbers", "state.count += 0.5"),
        (2, "'money' is 20000000 when compiled and 20000001 in Python.*np.float64", "state.money += 1"),
        (3, "OverflowError: .* 200 .* int8", "state.small[0] = 100 * state.step"),
        (4, "the reward is 30. when compiled and 4. in Python.*overflows", "return state.small[0] * 100"),
        (5, "ZeroDivisionError", "return min(1.0, 1.0 / zero)"),
        (6, r"the reward is . when compiled and .\.25 in Python", "return reward, False"),
        (7, r"'before' at \[1\] is 0 when compiled and 1 in Python.*copy", "state.before = state.place"),
        (8, r"'place' at \[0\] is 2 when compiled and 3 in Python.*copy", "state.place = START"),
        (9, "'count' .* int64.* wraps", "state.count = state.step * 2**62 * 3"),
    ],
)
def test_a_difference_is_named_with_its_step_cause_and_line(number, cause, line):
    fault = findings(number).fault
    assert re.match(f"act differs from plain Python at step 2 of an episode: .*{cause}", fault)
    assert line_of(fault) == line
    assert START.tolist() == [1, 1]


def test_a_comparison_that_rounding_tips_is_a_notice_and_no_fault():
    fault, notice = findings(10)
    assert fault is None and re.search(r"step 2 .*\('tenth'\).*np.float64", notice)


@pytest.mark.parametrize(
    ("number", "cause", "line"),
    [
        (11, "integer division by zero", "return 7 // zero"),
        (12, "index is out of bounds", "return state.small[state.step]"),
        (13, "an array field keeps the shape", "state.place = np.zeros(3)"),
        (14, "zero-size array", "return state.place[:zero].min()"),
    ],
)
def test_an_error_in_machine_code_has_its_line(number, cause, line):
    with pytest.raises(InputError, match=f"act fails at step 2 of an episode: {cause}") as caught:
        findings(number)
    assert line_of(str(caught.value)) == line


def gambles(dice):
    return dice[0] == 1 and random.random()


def gambles_with_numpy(dice):
    return dice[0] == 1 and np.random.rand()  # noqa: NPY002


def gambles_by_another_name(dice):
    return dice[0] == 1 and choice((0, 1))


@pytest.mark.parametrize("function", [gambles, gambles_with_numpy, gambles_by_another_name])
def test_chance_from_elsewhere_is_found_on_a_line_that_never_runs(function):
    assert hidden_chance([reset, act]) is None
    assert line_of(hidden_chance([reset, function])).startswith("return dice[0] == 1 and ")


def truncates(state, actions, dice):
    state.count += 0.5
    return actions[0], True


def forgets_the_reward(state, actions, dice):
    return (actions[0] if state.x > 2 else None), True


@pytest.mark.slow
def test_a_reward_of_none_has_its_line():
    with pytest.raises(InputError, match=r"(?s)it returns \(None, True\).*line \d+: return \(actions"):
        custom.check(dataclasses.replace(WORLD, act=forgets_the_reward))


@pytest.mark.slow
def test_check_refuses_a_game_that_differs_and_training_warns_each_time():
    world, notices = dataclasses.replace(WORLD, act=truncates), []
    with pytest.raises(InputError, match="'count' is 0 when compiled"):
        custom.check(world)
    for epochs in (1, 2):
        custom.train(world, run="run", epochs=epochs, settings={"population_size": 8}, notify=notices.append)
    assert sum("'count' is 0 when compiled" in notice for notice in notices) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "example",
    ["snake.py:WORLD", "sumo.py:EXAM", "connect_four.py:WORLD", "memory.py:WORLD", "wolves.py:WORLD"]
    + [pytest.param(f"{name}.py:WORLD", marks=pytest.mark.slow) for name in ("breakthrough", "game_2048", "whist")],
)
def test_the_examples_mean_what_their_python_says(example):
    file, name = example.split(":")
    assert CompiledGame(runpy.run_path(str(EXAMPLES / file))[name]).self_check() == (None, None)


GAME = """
import math
import numpy as np
from evoarena import custom

SPEED, COUNTS, PRICES = 1, np.zeros(2), {1: 2.0}
class Point:
    x = 1
class State:
    x: float = 0.0
    place: np.ndarray = np.zeros(2)
    def twice(self):
        return 2 * self.x
def reset(state, dice):
    state.x = custom.uniform(dice)
def sense(state, senses):
    senses[0] = state.x
def probe(state):
    global SPEED
    if CONDITION:
        LINE
    return 1.0
def act(state, actions, dice):
    return probe(state) * actions[0], True
WORLD = custom.World(
    name="g", state=State, senses=["x"], actions=["a"], max_steps=1, reset=reset, sense=sense, act=act
)
"""
ALWAYS, NEVER = "state.x < 2", "state.x > 2"


def refusal(line, condition, above=""):
    Path("game.py").write_text(above + GAME.replace("CONDITION", condition).replace("LINE", line))
    with pytest.raises(InputError) as caught:
        evoarena.check("game.py")
    return str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "condition", "cause"),
    [
        ("return SPED", ALWAYS, "NameError: name 'SPED' is not defined. Did you mean 'SPEED'?"),
        ("return SPED", NEVER, "NameError: name 'SPED' is not defined. Did you mean 'SPEED'?"),
        ("state.plaec[0] = 1", ALWAYS, "no field 'plaec' (AttributeError). Did you mean 'place'?"),
        ("state.plaec = 1", NEVER, "no field 'plaec' (AttributeError). Did you mean 'place'?"),
        ("return math.sqr(2)", NEVER, "module 'math' has no attribute 'sqr'. Did you mean 'sqrt'?"),
        ("return probe()", ALWAYS, "TypeError: probe() missing 1 required positional argument"),
        ("return state.twice()", ALWAYS, "Make it a function, twice(state)"),
        ('print(f"{state.x:.2f}")', ALWAYS, "cannot format numbers"),
        ("SPEED += 1", ALWAYS, "cannot change a global"),
        ("COUNTS[0] += 1", ALWAYS, "cannot change a global"),
        ("return PRICES[1]", ALWAYS, "the global dict PRICES"),
        ("return Point.x", ALWAYS, "the class Point"),
        ("return (0, state.x)[int(state.x)]", ALWAYS, "need one type"),
        ("return state.place[state.x]", NEVER, "use int(...)"),
        ("state.place = 0", ALWAYS, "state.name[:] = value"),
        ("return sum(x for x in state.place)", ALWAYS, "a generator cannot be compiled"),
        ("return np.pad(state.place, 1)[0]", ALWAYS, "compiled code has no numpy.pad"),
    ],
)
def test_what_cannot_be_compiled_gets_one_message_with_its_line_and_cure(line, condition, cause):
    """A mistake is refused. Good Python gets the message as a notice, and goes on uncompiled."""
    Path("game.py").write_text(GAME.replace("CONDITION", condition).replace("LINE", line))
    said = []
    try:
        load_game("game.py", said.append)
    except InputError as error:
        said.append(str(error))
    message = said[-1].removesuffix(f"\n{_UNCOMPILED}")
    assert (message == said[-1]) == any(word in cause for word in ("Did you mean", "TypeError"))
    assert message.startswith("act cannot be compiled: ") and cause in message
    assert message.count("\n") == 1 and line_of(message) == line


@pytest.mark.slow
def test_cached_machine_code_names_a_line_that_has_moved():
    line = "return state.place[2 + int(state.x)]"
    first, moved = refusal(line, ALWAYS), refusal(line, ALWAYS, "# A comment moves every line.\n")
    assert line_of(moved) == line and moved != first
