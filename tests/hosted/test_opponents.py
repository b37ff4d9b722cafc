# ruff: noqa: E501
"""An export's Opponent, given the adapter that training used, plays as ours does, and its Recorder records that."""

import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hosting import SMALL_PPO, starter
from runtimes import need

import evoarena
from evoarena import Env, Player
from evoarena.players.recordings import read_recording

pytestmark = pytest.mark.slow

# Each plays one episode from dice at 0 with an Opponent in both seats, and prints its recording. It then prints the
# strength after the person's win, loss and win, and the first decision of seat 0 at strength 0, two hundred times.
HARNESSES = {
    "js": """
import assert from "node:assert";
import game from "./NAME.mjs";
import { Opponent, Recorder } from "./trained.mjs";
import { Dice } from "HOSTS/dice.mjs";
const [opponent, recorder, { uniform }] = [new Opponent(game, { seed: 0 }), new Recorder(game), new Dice()];
const state = game.reset(uniform);
assert.throws(() => new Opponent({ ...game, senses: [...game.senses].reverse() }), /senses differ/);
for (let step = 0, isOver = false; !isOver && step < game.maxSteps; step++) {
  const actions = [0, 1].map((seat) => ((game.acting?.(state, seat) ?? true) ? opponent.decide(state, seat, step) : null));
  actions.forEach((own, seat) => own && recorder.record(state, seat, own));
  isOver = game.act(state, actions.map((own) => own ?? [0]), [0, 0], uniform);
}
console.log(recorder.text());
[1, 0, 1].forEach((points) => opponent.adapt(points));
console.log(JSON.stringify([opponent.strength]));
opponent.strength = 0;
console.log(JSON.stringify(Array.from({ length: 200 }, () => (opponent.reset(), opponent.decide(game.reset(new Dice().uniform), 0)[0]))));
""",
    "python": """
import numpy as np
from NAME import WORLD
from trained import Adapter, Opponent, Recorder
opponent, recorder, game, dice = Opponent(WORLD, seed=0), Recorder(WORLD), Adapter(WORLD), np.zeros(1, np.uint64)
state = game.reset(dice)
for step in range(WORLD.max_steps):
    actions = np.zeros((2, len(WORLD.actions)))
    for seat in range(2):
        if not game.acting or game.acting(state, seat):
            actions[seat] = opponent.decide(state, seat, step)
            recorder.record(state, seat, actions[seat])
    if game.act(state, actions, np.zeros(2), dice):
        break
print(recorder.text())
for points in (1, 0, 1):
    opponent.adapt(points)
print([opponent.strength])
opponent.strength = 0
print([opponent.reset() or opponent.decide(game.reset(0 * dice), 0)[0] for _ in range(200)])
""",
    "gdscript": """extends SceneTree
const Trained = preload("trained.gd")
func _init():
    var game = load("res://NAME.gd").new()
    var opponent = Trained.opponent(game)
    var recorder = Trained.Recorder.new(game)
    var dice = load("HOSTS/dice.gd").new()
    var state = game.reset(dice)
    opponent.set_seed(0)
    for step in game.MAX_STEPS:
        var actions = [[0], [0]]
        for seat in 2:
            if not game.has_method("acting") or game.acting(state, seat):
                actions[seat] = opponent.decide(state, seat, step)
                recorder.record(state, seat, actions[seat])
        if game.act(state, actions, [0, 0], dice): break
    print(recorder.text())
    for points in [1, 0, 1]: opponent.adapt(points)
    print([opponent.strength()])
    opponent.set_strength(0)
    var moves = []
    for _trial in 200:
        dice.state = 0
        opponent.reset()
        moves.append(opponent.decide(game.reset(dice), 0)[0])
    print(moves)
    quit()
""",
    "csharp": """
using System; using System.Linq; using Evoarena.Trained;
class Harness {
  static void Main() {
    var game = new Game(); var opponent = new Opponent(game); var recorder = new Recorder(game); var dice = new Dice();
    var acting = new Adapter(game).Acting; var state = game.Reset(dice.Uniform);
    opponent.SetSeed(0);
    for (int step = 0; step < Game.MaxSteps; step++) {
      var actions = new[] { new float[1], new float[1] };
      for (int seat = 0; seat < 2; seat++)
        if (acting == null || acting(state, seat)) recorder.Record(state, seat, actions[seat] = opponent.Decide(state, seat, step));
      if (game.Act(state, actions, new double[2], dice.Uniform)) break;
    }
    Console.WriteLine(recorder.Text());
    foreach (var points in new[] { 1, 0, 1 }) opponent.Adapt(points);
    Console.WriteLine("[" + opponent.Strength + "]");
    opponent.Strength = 0;
    var moves = Enumerable.Range(0, 200).Select(_ => { opponent.Reset(); return opponent.Decide(game.Reset(new Dice().Uniform), 0)[0]; });
    Console.WriteLine("[" + string.Join(",", moves) + "]");
  }
}
""",
}
RUNS = {
    "js": (".mjs", ["node harness.mjs"]),
    "python": (".py", [f"{sys.executable} harness.py"]),
    "gdscript": (".gd", ["godot --headless -s harness.gd"]),
    "csharp": (".cs", ["mcs harness.cs trained.cs NAME.cs", "mono harness.exe"]),
}


@functools.cache
def trained(has_turns):
    """With its dial, which then need not be measured in each language."""
    with tempfile.TemporaryDirectory() as folder:
        game = starter("js", has_turns=has_turns, folder=folder)
        settings = (
            {"validation_episodes": 4, "think": 100, "value_units": 16}
            if has_turns
            else SMALL_PPO | {"parallel_episodes": 128}
        )
        player = Player(
            evoarena.train(game, run=Path(folder, "run"), epochs=2 if has_turns else 8, settings=settings).champion
        )
        return player._calibrated(Env(game))


def from_dice_at_zero(game, count=1):
    env = Env(game, count)
    env._batch.reset(np.arange(count), np.zeros(count, np.int64))
    return env


@pytest.mark.parametrize("has_turns", [False, True], ids=["policy", "search"])
@pytest.mark.parametrize("language", HARNESSES)
def test_an_opponent_plays_as_ours_does_at_full_and_at_least_strength(language, has_turns):
    agent, game = trained(has_turns), starter(language, has_turns=has_turns)
    (suffix, commands), name = RUNS[language], Path(game).stem
    need(commands[0].split()[0])
    evoarena.export(agent, to=language, out=f"trained{suffix}", game=game)
    hosts = Path(evoarena.__file__).with_name("games") / "hosted/hosts"
    Path(f"harness{suffix}").write_text(HARNESSES[language].replace("NAME", name).replace("HOSTS", hosts.as_posix()))
    for command in commands:
        done = subprocess.run(command.replace("NAME", name).split(), capture_output=True, text=True, timeout=120)
        assert done.returncode == 0 and "ERROR" not in done.stderr, done.stdout[-2000:] + done.stderr[:2000]
    lines = done.stdout.splitlines()
    Path("moves.jsonl").write_text("\n".join(line for line in lines if line.startswith("{")))
    (strength,), weak_moves = (json.loads(line) for line in lines if line.startswith("["))

    env, player, ours = from_dice_at_zero(game), Player(agent), []
    while not env.is_over()[0]:
        actions = np.stack([player.decide(env, seat) for seat in range(2)], axis=1)
        ours += list(np.concatenate([env.senses(), actions], axis=2)[env.acting()])
        env.step(actions)
    theirs = read_recording(Path("moves.jsonl"), env._game.spec)
    assert np.hstack([theirs.senses, theirs.actions]) == pytest.approx(np.array(ours), abs=2e-3)
    assert [player.adapt(points) for points in (1, 0, 1)][-1] == pytest.approx(strength)

    env = from_dice_at_zero(game, 200)
    env._batch.seeds[:] = range(200)
    our_moves = Player(agent, strength=0).decide(env, 0)[:, 0].astype(float)
    assert our_moves.std() > 0.05
    assert np.mean(weak_moves) == pytest.approx(our_moves.mean(), abs=0.4 * our_moves.std())
    assert np.std(weak_moves) == pytest.approx(our_moves.std(), rel=0.35)
