"""What each learner makes of the examples with default settings, from cold. A figure is of 400 fresh episodes.

python benchmarks/example_games.py [--seconds 60] [--seeds 21 22 23] [--games snake.py ...]

Where agents compete, the learners' agents also meet each other. The time is CPU time on one worker.
"""

import argparse
import itertools
from pathlib import Path

from training import trained_for

import evoarena

EXAMPLES, EPISODES = Path(__file__).parents[1] / "examples", 400
EXAMS = {
    "snake.py": ("snake.py", None),
    "sumo.py": ("sumo.py:EXAM", "wrestler"),
    "connect_four.py": ("connect_four.py", "random"),
    "wolves.py": ("wolves.py", "instinct"),
}
SEARCHED = {"connect_four.py"}


def figure(agent, exam: str, against) -> str:
    result = evoarena.evaluate(agent, game=f"{EXAMPLES}/{exam}", against=against, episodes=EPISODES, workers=1)
    return f"{result.wins[0]} won and {result.wins[1]} lost" if result.wins else f"return {result.mean_return:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, nargs="+", default=[21, 22, 23])
    parser.add_argument("--games", nargs="+", default=list(EXAMS), choices=EXAMS)
    options = parser.parse_args()
    for game in options.games:
        exam, against = EXAMS[game]
        for seed in options.seeds:
            agents = {}
            for learner in ["evolution", "gradient", *["value"] * (game in SEARCHED)]:
                settings = [f"learner={learner}"]
                if against and learner != "value":
                    settings.append("scripted_share=0")  # so that it never meets its exam
                (trained,) = trained_for(EXAMPLES / game, seed, [options.seconds], settings)
                agents[learner] = trained.champion
                found = figure(trained.champion, exam, against)
                print(
                    f"{game}, seed {seed}, {learner}: {found} after {trained.agent_steps / 1e6:.0f} M steps", flush=True
                )
            for earlier, later in itertools.pairwise(agents) if against else ():
                print(f"  {later} against {earlier}: {figure(agents[later], exam, agents[earlier])}", flush=True)


if __name__ == "__main__":
    main()
