"""The search in games of chance: 2048 at 5 ms a move, and whist against the same agent without its search.

python benchmarks/chance_games.py 2048 --seeds 41 --episodes 20
python benchmarks/chance_games.py whist --seeds 41 --episodes 1000 --think-ms 10

Each seed trains with default settings for five minutes of CPU time on one worker. Each deal is played from both sides.
"""

import argparse
import statistics
from pathlib import Path

from training import trained_for

import evoarena

EXAMPLES = Path(__file__).parents[1] / "examples"

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("game", choices=["2048", "whist"])
parser.add_argument("--seeds", nargs="+", type=int, default=[41])
parser.add_argument("--seconds", type=float, default=300)
parser.add_argument("--episodes", type=int, default=20)
parser.add_argument("--think-ms", type=float, default=5)
options = parser.parse_args()
for seed in options.seeds:
    (result,) = trained_for(
        EXAMPLES / ("whist.py" if options.game == "whist" else "game_2048.py"), seed, [options.seconds]
    )
    agent, head = result.champion, f"{options.game}, seed {seed}, {result.agent_steps:,} moves"
    given = {"think_ms": options.think_ms, "episodes": options.episodes, "seed": seed, "workers": 1}
    if options.game == "whist":
        found = evoarena.evaluate(agent, against=agent, against_think=0, **given)
        points = (found.wins[0] + found.draws / 2) / options.episodes
        print(f"{head}: {points:.1%} ({found.wins[0]} won, {found.draws} drawn, {found.wins[1]} lost)", flush=True)
    else:
        returns = evoarena.evaluate(agent, **given).returns
        error = statistics.stdev(returns) / len(returns) ** 0.5
        print(f"{head}: a mean of {statistics.fmean(returns):,.0f}, with a standard error of {error:,.0f}")
        print(
            f"  without search: {evoarena.evaluate(agent, think=0, seed=seed, workers=1).mean_return:,.0f}", flush=True
        )
