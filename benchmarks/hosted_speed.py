# ruff: noqa: E501
"""Steps a second through the pipe, beside the same game alone in its runtime, on one core.

python benchmarks/hosted_speed.py [js] [arena] [csharp] [gdscript] [physics] [python]

The game is the starter of `evoarena new --players 2`, or examples/web/arena, or examples/godot/puck. A step senses every
acting seat and then acts, with fixed random actions, and an episode that ends begins anew. Both sides step the same
number of episodes in turn. Each figure is the median of five rounds, in which the two sides alternate.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import evoarena
from evoarena.games.starters import write_starter

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SECONDS, ROUNDS, EPISODES = 1.0, 5, 256

ALONE_JS = """
import { pathToFileURL } from "node:url";
import { readSync } from "node:fs";
const game = (await import(pathToFileURL(process.argv[2]))).default, [count, seconds] = process.argv.slice(3).map(Number);
const bySeat = (make) => Array.from({ length: game.players }, make), senses = new Float32Array(game.senses.length);
const episodes = Array.from({ length: count }, () => ({
  state: game.reset(Math.random), steps: 0, actions: bySeat(() => Float32Array.from(game.actions, () => 2 * Math.random() - 1)),
}));
const rewards = new Float64Array(game.players);
function round() {
  for (const episode of episodes) {
    for (let seat = 0; seat < game.players; seat++) {
      if (!game.acting || game.acting(episode.state, seat)) game.sense(episode.state, seat, senses);
    }
    if (game.act(episode.state, episode.actions, rewards, Math.random) || ++episode.steps === game.maxSteps) {
      [episode.state, episode.steps] = [game.reset(Math.random), 0];
    }
  }
}
while (readSync(0, Buffer.alloc(1))) {
  let steps = 0;
  const began = performance.now();
  for (; performance.now() - began < 1000 * seconds; steps += count) round();
  console.log((1000 * steps) / (performance.now() - began));
}
"""
ALONE_CSHARP = """
using System; using System.Diagnostics; using System.Linq;
int count = int.Parse(args[1]); double seconds = double.Parse(args[2]);
var game = new Game(); Func<double> random = new Random().NextDouble;
var states = Enumerable.Range(0, count).Select(_ => game.Reset(random)).ToArray();
var actions = states.Select(_ => new[] { 0, 1 }.Select(_ => new[] { (float)random(), (float)random() }).ToArray()).ToArray();
var senses = new float[game.Senses.Length]; var rewards = new double[2]; var ages = new int[count];
while (Console.Read() >= 0) {
    long steps = 0; var watch = Stopwatch.StartNew();
    for (; watch.Elapsed.TotalSeconds < seconds; steps += count) Round();
    Console.WriteLine(steps / watch.Elapsed.TotalSeconds);
}
void Round() {
    for (int n = 0; n < count; n++) {
        for (int seat = 0; seat < 2; seat++) game.Sense(states[n], seat, senses);
        if (game.Act(states[n], actions[n], rewards, random) || ++ages[n] == Game.MaxSteps) (states[n], ages[n]) = (game.Reset(random), 0);
    }
}
"""


def through_pipe(batch, actions) -> float:
    steps, began = 0, time.perf_counter()
    while time.perf_counter() - began < SECONDS:
        if batch.is_over.any():
            ended = np.flatnonzero(batch.is_over)
            batch.reset(ended, steps + ended)
        batch.actions[:] = actions
        batch.step()
        steps += batch.count
    return steps / (time.perf_counter() - began)


def alone_command(name: str, game: str) -> list[str] | None:
    if name in ("js", "arena"):
        Path("alone.mjs").write_text(ALONE_JS)
        return ["node", "alone.mjs", game]
    if name != "csharp":
        return None
    Path("alone.cs").write_text(ALONE_CSHARP)
    project = Path(game).read_text().replace('"duel.cs"', '"duel.cs;alone.cs"')
    Path("alone.csproj").write_text(project.replace("<PropertyGroup>", "<PropertyGroup><OutputType>Exe</OutputType>"))
    build = ["dotnet", "build", "alone.csproj", "-c", "Release", "-o", "alone", "--disable-build-servers"]
    subprocess.run(build, check=True, capture_output=True, env=os.environ | {"DOTNET_CLI_TELEMETRY_OPTOUT": "1"})
    return ["dotnet", "alone/alone.dll", game]


def game_for(name: str) -> str:
    if name in ("arena", "physics"):
        return str(EXAMPLES / ("web/arena/adapter.mjs" if name == "arena" else "godot/puck/adapter.gd"))
    file = write_starter("duel", 2, name)[0][-1]
    if name == "python":
        file.write_text(file.read_text().replace("    state=State,", "    state=State, compiled=False,"))
    return str(file)


def measure(name: str) -> str:
    game = game_for(name)
    batch = evoarena.Env(game, 32 if name == "physics" else EPISODES)._batch
    actions = np.random.default_rng(0).uniform(-1, 1, batch.actions.shape)
    if not (command := alone_command(name, game)):
        return f"{statistics.median(through_pipe(batch, actions) for _ in range(ROUNDS)):,.0f} steps a second"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, str(batch.count), str(SECONDS)], **pipes) as alone:
        rounds = []
        for _ in range(1 + ROUNDS):
            print(end="\n", file=alone.stdin, flush=True)
            rounds.append((float(alone.stdout.readline()), through_pipe(batch, actions)))
    theirs, ours = np.median(rounds[1:], axis=0)
    return f"{ours:,.0f} steps a second, which is {ours / theirs:.0%} of the game's {theirs:,.0f} alone"


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for chosen in sys.argv[1:] or ["js", "arena", "csharp", "gdscript", "physics", "python"]:
            print(f"{chosen}: {measure(chosen)}", flush=True)
