import dataclasses
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsing import EXAMPLES, PLAIN_GAMES
from support import FIXTURES

import evoarena
from evoarena import Agent, InputError
from evoarena.brains.controls import Choice
from evoarena.brains.variants import blinded
from evoarena.games.spec import Spec
from evoarena.viewer.game.keys import default_keys
from evoarena.viewer.game.person import Person
from evoarena.viewer.game.session import GameSession
from evoarena.viewer.library import Library
from evoarena.viewer.mind import network_scene
from evoarena.viewer.stream import parse_command
from evoarena.viewer.trainer import Trainer

pytestmark = pytest.mark.slow

CRASHING = """
#include <signal.h>
#include "evoarena.h"
static void reset(void *state, uint64_t *dice) {}
static void sense(const void *state, int player, float *senses) { senses[0] = ((const int *)state)[1]; }
static int act(void *state, const float *actions, double *rewards, uint64_t *dice) {
    *(int *)state += actions[0] == 0.625;  /* which the check does not try */
    if (*(int *)state == 2) raise(SIGSEGV);
    rewards[0] += actions[0] * ++((int *)state)[1];
    return 0;
}
static void draw(const void *state, const evoarena_canvas *canvas) {
    canvas->circle(0, 0, 1, *(const int *)state ? "reddish" : "red");
}
static const char *const senses[] = {"steps", 0};
static const evoarena_action actions[] = {{"push", 0}, {0}};
static const evoarena_game game = {
    1, "brittle", 2 * sizeof(int), 1, 9, 1, senses, actions, reset, sense, act, 0, 0, draw
};
const evoarena_game *evoarena_get_game(void) { return &game; }
"""


class Page:
    """A session without a server. `heard` has the last message of each type."""

    def __init__(self, root, target=None, *, run=None, game=None):
        self.said, self.heard = [], {}
        self.session = GameSession(Library(root, target, (), 0, game=game, notify=self.said.append), Trainer())
        self.send("open", run=run)

    def send(self, kind, **fields):
        self.session.handle(parse_command(json.dumps({"type": kind, **fields}), self.session))
        return self.after(0)

    def after(self, steps):
        for _ in range(steps):
            self.session.step()
        self.session.poll()
        self.heard |= {message["type"]: message for message in self.session.outbox}
        self.session.outbox.clear()
        return json.loads(json.dumps(self.session.frame(), allow_nan=False)) if self.session.changed else None

    def tap(self, value):
        self.send("press", action=0, value=value)
        self.send("release", action=0)
        return self.after(4)


@pytest.fixture
def opened(tmp_path):
    pages = []
    yield lambda *target, **options: pages.append(Page(tmp_path, *target, **options)) or pages[-1]
    for page in pages:
        page.session.close()


@pytest.fixture
def four(game_runs, tmp_path):
    return shutil.copytree(game_runs / "four", tmp_path / "four")


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("game", [PLAIN_GAMES, FIXTURES / "games"], ids=["with acting", "without"])
def test_a_game_of_turns_waits_on_the_persons_turns_only_and_takes_their_move(four, opened, seat, game):
    page = opened(four, run="four", game=game / "connect_four.py")
    assert page.heard["game"]["sides"]["colours"] == ["#ffd700ff", "#ff6347ff"]
    page.send("seats", seats=["you", "champion"][:: 1 - 2 * seat])
    frame = page.after(5)
    assert frame["waits"] and (frame["steps"], frame["you"]["isAwaited"]) == (seat, True)
    page.send("go")
    assert page.after(3)["steps"] == seat
    before, frame = frame, page.tap(6)
    assert frame["steps"] == seat + 2
    added = [shape for shape in frame["picture"]["shapes"] if shape not in before["picture"]["shapes"]]
    assert [shape[2] for shape in added if shape[1] == ("#ffd700ff", "#ff6347ff")[seat]] == [6.5]
    while not frame["isOver"]:
        frame = page.tap(frame["you"]["allowed"][0].index(True))
    assert frame["returns"][frame["winner"]] == frame["wins"][frame["winner"]] == frame["episodes"] == 1
    assert page.after(20)["isOver"] and not page.send("go")["isOver"]


def test_a_knock_out_is_the_audits_and_shows_without_a_step(four, opened):
    page, agent = opened(run="four"), Agent.load(four)
    page.after(6)
    seen = page.send("watch", seat=1, mind=True)["mind"]
    group = page.heard["network"]["groups"][0]
    blind = page.send("blind", groups=[group["name"]])["mind"]
    for mind, player in ((seen, agent), (blind, blinded(agent, group["senses"]))):
        assert mind["layers"][-1]["output"] == pytest.approx(player.brain().step(seen["senses"]), abs=1e-4)
    assert seen["seat"] == 1 and seen["layers"] != blind["layers"]


def test_a_runs_new_champion_and_curves_are_taken_up_and_one_that_does_not_fit_is_not(four, opened):
    page, agent = opened(run="four"), Agent.load(four)
    assert "validation_wins_against_random" in page.heard["training"]["curves"]
    dataclasses.replace(agent, about={"epoch": 77}).save(four / "champion.json")
    assert page.after(1)["epoch"] == 77
    dataclasses.replace(agent, senses=agent.senses[::-1]).save(four / "champion.json")
    assert page.after(1)["epoch"] == 77 and "does not fit" in page.heard["notice"]["text"]


def test_a_game_is_imported_only_when_its_run_is_opened_and_has_a_champion(four, opened):
    (four / "champion.json").rename(four / "later")
    assert "evoarena play my_game.py" in opened().heard["unplayable"]["text"]
    page = opened(run="four")
    assert page.said == [] and "no champion yet" in page.heard["unplayable"]["text"]
    (four / "later").rename(four / "champion.json")
    assert page.after(0)["seats"] == ["champion"] * 2
    assert page.said[0] == f"Importing {PLAIN_GAMES / 'connect_four.py'}."
    with pytest.raises(InputError, match="there is no run"):
        page.send("open", run=str(EXAMPLES / "snake.py"))


def test_a_run_that_names_no_game_has_curves_and_with_game_also_plots(opened, tmp_path):
    shutil.copytree(FIXTURES / "custom-run-v1", tmp_path / "old")
    heard = opened(run="old").heard
    assert "--game" in heard["unplayable"]["text"] and heard["training"]["curves"]["champion_score"] == [0, 0.25]
    plots = opened(run="old", game=EXAMPLES / "memory.py").after(3)["plots"]
    assert (plots["steps"], plots["senses"][1]) == ([0, 1, 2, 3], [1, 0, 0, 0])


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_bad_drawing_and_a_crash_are_messages_and_the_next_episode_plays(opened):
    Path("game.c").write_text(CRASHING)
    header = Path(evoarena.__file__).parent / "games/native"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{header}", "game.c", "-o", "game.so"], check=True)
    page = opened("game.so")
    assert page.send("seats", seats=["you"])["picture"]["shapes"] == [["circle", "#ff0000ff", 0, 0, 1]]
    frame = page.tap(0.625)
    assert "reddish" in frame["drawingFailure"] and frame["plots"]["actions"] == [[0, 0.625]]
    assert page.tap(0.625)["failure"].startswith("act crashed")
    page.send("restart")
    frame = page.tap(-1)
    assert (frame["failure"], frame["steps"]) == (None, 1)


@pytest.mark.parametrize(
    ("target", "game", "cause"),
    [
        ("nowhere.py", None, "no such file"),
        ("nowhere.json", None, "no such agent"),
        ("champion", "snake.py", "takes no --game"),
        (FIXTURES / "custom-run-v1/champion.json", None, "--game"),
        (FIXTURES / "custom-run-v1/champion.json", EXAMPLES / "connect_four.py", "expected an agent with the senses"),
    ],
)
def test_play_refuses_a_target_that_cannot_be_shown(target, game, cause):
    with pytest.raises(InputError, match=cause):
        evoarena.play(target, game=game, port=0, browser=False)


@pytest.mark.parametrize(
    ("actions", "keys"),
    [
        (["throttle", "steer"], "arrowdown s, arrowup w; arrowleft a, arrowright d"),
        (["push_x", "push_y"], "arrowleft a, arrowright d; arrowup w, arrowdown s"),
        (["thrust_y", "thrust_x"], "arrowup w, arrowdown s; arrowleft a, arrowright d"),
        (["p", "q", "r"], "arrowleft, arrowright; arrowdown, arrowup; a, d"),
        ([Choice("turn", ["right", "left", "fire"])], "arrowright d 1, arrowleft a 2, 3"),
        ([Choice("cell", ["0", "1", "2", "3"]), Choice("kind", ["x", "y", "z"])], "0, 1, 2, 3; 4, 5, 6"),
    ],
)
def test_keys_go_by_name_and_else_by_order(actions, keys):
    assert "; ".join(", ".join(map(" ".join, own.keys)) for own in default_keys(actions)) == keys


def test_a_tap_acts_once_a_held_key_repeats_and_no_forbidden_option_is_taken():
    actions = (Choice("turn", ["left", "straight", "right"]), "push")
    spec = Spec(name="game", senses=("x",), actions=actions, max_steps=9, decisions_per_second=10)
    person, free = Person(spec, evoarena.Scaling([0, 0, 0, 5], [1, 1, 1, 2])), np.ones(3, bool)
    person.press(0, 2, free, waits=False)
    person.press(1, -1, free, waits=False)
    person.release(1)
    assert [person.decide(free).tolist() for _ in range(5)] == [[2, 3], [1, 5], [1, 5], [2, 5], [2, 5]]
    assert [person.decide(np.array(flags, bool))[0] for flags in ([1, 1, 0], [1, 0, 0])] == [1, 0]
    with pytest.raises(InputError, match="turn left is not allowed"):
        person.press(0, 0, ~free, waits=True)


def test_the_minds_edges_are_the_weights_between_the_neurons_that_they_name():
    network = evoarena.Network(2, [evoarena.Lstm(1), evoarena.Dense(1)])
    edges = network_scene(network, np.arange(network.genes, dtype=np.float32), "ab", "c", {})["edges"]
    expected = [(2, 3, 16), *((weight // 4, 2, weight) for weight in reversed(range(12)))]
    assert list(zip(*edges.values(), strict=True)) == expected
