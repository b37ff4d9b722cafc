"""What the examples learn with default settings, from cold, on three seeds. A figure is of 400 fresh episodes.

python benchmarks/example_games.py [--seconds 60] [--workers 1]
"""

import argparse
import tempfile
from pathlib import Path

import evoarena

EXAMPLES, EPISODES = Path(__file__).parents[1] / "examples", 400
EXAMS = {
    "snake.py": ("snake.py", None),
    "sumo.py": ("sumo.py:EXAM", "wrestler"),
    "connect_four.py": ("connect_four.py", "random"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    for game, (exam, against) in EXAMS.items():
        for seed in range(3):
            with tempfile.TemporaryDirectory() as run:
                trained = evoarena.train(
                    EXAMPLES / game, run=run, seed=seed, duration=f"{options.seconds}s", workers=options.workers
                )
            result = evoarena.evaluate(trained.champion, game=f"{EXAMPLES}/{exam}", against=against, episodes=EPISODES)
            figure = f"wins {result.wins[0] / EPISODES:.1%}" if result.wins else f"return {result.mean_return:.1f}"
            print(f"{game}, seed {seed}: {figure} after {trained.agent_steps / 1e6:.0f} M steps", flush=True)


if __name__ == "__main__":
    main()
