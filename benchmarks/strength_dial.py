"""Whether even steps of the strength dial are even steps of strength, and whether it follows an opponent.

python benchmarks/strength_dial.py steps
python benchmarks/strength_dial.py adapting      # needs open_spiel

`steps` plays the shipped examples at strengths 0, 0.25, 0.5, 0.75 and 1 on fresh episodes: each against the one below,
or alone. `adapting` lets connect four start at 0.5 and follow OpenSpiel's MCTS, and counts games 21 to 60.
"""

import itertools
import sys

import numpy as np

import evoarena
from evoarena.viewer.examples import example_agent

STRENGTHS = 0, 0.25, 0.5, 0.75, 1
SEED, SERIES, SETTLING, COUNTED = 51, 5, 20, 40


def steps() -> None:
    for name in ("connect_four", "sumo"):
        agent, gains = example_agent(name), []
        for lower, upper in itertools.pairwise([None, *STRENGTHS]):
            rival = "random" if lower is None else agent
            result = evoarena.evaluate(
                agent, against=rival, strength=upper, against_strength=lower, episodes=1000, seed=SEED, workers=1
            )
            points = (result.wins[0] + (result.draws + 1) / 2) / (result.episodes + 1)  # a draw more: a sweep is finite
            gains.append(f"{400 * np.log10(points / (1 - points)):.0f}")
        print(f"{name}: strength 0 has {gains[0]} Elo over random play, and the steps add {', '.join(gains[1:])}")
    returns = [evoarena.evaluate(example_agent("snake"), strength=s, episodes=1000, seed=SEED) for s in STRENGTHS]
    print(f"snake: mean returns {', '.join(f'{one.mean_return:.1f}' for one in returns)}")


def adapting() -> None:
    from board_games import match

    for simulations in (10, 100, 1000):
        shares, ends = [], []
        for series in range(SERIES):
            player = evoarena.Player(example_agent("connect_four"), strength=0.5, seed=series)
            points, _ = match("connect_four", player, SETTLING + COUNTED, SEED + series, simulations, adapts=True)
            shares.append(np.mean(points[SETTLING:]))
            ends.append(f"{player.strength:.2f}")
        each = ", ".join(f"{share:.0%}" for share in shares)
        print(f"{simulations} simulations: {np.mean(shares):.1%} ({each}), ending at {', '.join(ends)}", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"steps": steps, "adapting": adapting}[part]()
