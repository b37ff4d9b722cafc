"""The exported JavaScript search against ours, on the same positions of connect four. It needs Node.

python benchmarks/search_speed.py [AGENT]

The agent is by default the example's. Both search 200,000 positions from each of 20 openings, and must find the same.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import evoarena

EXAMPLES = Path(__file__).parents[1] / "examples"
GAME, THINK, OPENINGS, ROUNDS = EXAMPLES / "connect_four.py", 200_000, 20, 3
PROGRAM = """
import { Search } from "./agent.mjs";
import { game } from "./rules.mjs";
const search = new Search(game, 0), boards = JSON.parse(process.argv[2]), started = performance.now();
let positions = 0;
const moves = boards.map((board) => {
  const move = search.decide({ board: Int8Array.from(board), moves: 2 }, 0, 0);
  positions += search.positionsSeen();
  return move;
});
console.log(JSON.stringify([moves, positions, (performance.now() - started) / 1000]));
"""

agent = sys.argv[1] if sys.argv[1:] else EXAMPLES / "agents/connect_four.json"
env, player, rates = evoarena.Env(GAME, OPENINGS), evoarena.Player(agent, think=THINK), []
player.decide(env, 0)
with tempfile.TemporaryDirectory() as folder:
    evoarena.export(agent, to="js", out=Path(folder, "agent.mjs"), think=THINK, game=GAME)
    shutil.copy(EXAMPLES / "web/four-rules.js", Path(folder, "rules.mjs"))
    Path(folder, "program.mjs").write_text(PROGRAM)
    for _ in range(ROUNDS):
        started = time.perf_counter()
        ours = player.decide(env, 0)[:, 0].tolist()
        our_seconds = time.perf_counter() - started
        command = ["node", "program.mjs", json.dumps(env.senses()[:, 0].tolist())]
        theirs, positions, seconds = json.loads(subprocess.check_output(command, cwd=folder))
        assert theirs == ours
        rates.append((positions / our_seconds, positions / seconds, our_seconds / seconds))
ours, theirs, ratio = map(statistics.median, zip(*rates, strict=True))
print(f"Ours: {ours:,.0f} positions a second. JavaScript: {theirs:,.0f}, which is {ratio:.2f} of ours.")
