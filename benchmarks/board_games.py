"""The value learner and its search against OpenSpiel's MCTS, and in connect four also against a perfect solver.

pip install open_spiel bitbully
python benchmarks/board_games.py connect_four --seeds 41 --games 100
python benchmarks/board_games.py breakthrough othello hex pentago mnk --seeds 41 --games 40

Each seed trains with default settings for five minutes of CPU time on one worker, and then has 100 ms a move. Each
opening is two random moves, and is played from both seats. A draw counts half. MCTS has random rollouts, a constant of
2 and its solver on. It has 10,000 simulations in connect four, and elsewhere 100 ms a move.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import pyspiel
from held_out_games import GOMOKU, HEX, OTHELLO, PENTAGO
from training import trained_for

import evoarena

EXAMPLES = Path(__file__).parents[1] / "examples"
GAMES = {name: str(EXAMPLES / f"{name}.py") for name in ("connect_four", "breakthrough")}
GAMES |= {"othello": OTHELLO, "hex": HEX, "pentago": PENTAGO, "mnk": GOMOKU}
MILLISECONDS = 100


def senses_of(name, state):
    """What the player to move in one of OpenSpiel's states senses."""
    player, text = state.current_player(), str(state)
    if name == "breakthrough":
        cells = "".join(re.findall(r"\d([bw.]{8})", text))[:: 1 if player else -1].replace("b", "x").replace("w", "o")
    elif name == "pentago":
        cells = "".join(re.findall(r"\d((?: [O@.]){6})", text)).translate({32: "", 79: "x", 64: "o"})
    else:
        cells = re.findall(r"[xo.\-]", text.partition("\n")[2] if name == "othello" else text)
    return [{"xo"[player]: 1, "ox"[player]: 2}.get(cell, 0) for cell in cells]


def option_of(name, state, action) -> int:
    if name != "breakthrough":
        return action
    squares = re.findall(r"(\w)(\d)", state.action_to_string(action))
    source, target = (8 * (8 - int(rank)) + "abcdefgh".index(file) for file, rank in squares)
    source, target = (source, target) if state.current_player() else (63 - source, 63 - target)
    return 3 * source + target - source + 9


def opening(name, game, env):
    start = game.new_initial_state()
    for first in start.legal_actions():
        for second in start.child(first).legal_actions():
            if senses_of(name, state := start.child(first).child(second)) == env.senses()[0, 0].tolist():
                return state
    raise AssertionError("OpenSpiel has no such opening")


def match(name, player, games: int, seed: int, simulations: int | None, *, adapts: bool = False):
    """Our points, and each of our moves as the actions before it and its own. Both sets of rules must agree."""
    game, env, points, moves = pyspiel.load_game(name), evoarena.Env(GAMES[name]), [], []
    limit = {"max_simulations": simulations} if simulations else {"max_simulations": 10**8, "max_wall_clock_time": 0.1}
    rival = pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(1, seed),
        2,
        max_memory_mb=1000,
        solve=True,
        seed=seed,
        verbose=False,
        **limit,
    )
    for number in range(games):
        env.reset(seed=1000 * seed + number // 2)
        state, seat = opening(name, game, env), number % 2
        while not state.is_terminal():
            mover, actions = state.current_player(), {option_of(name, state, one): one for one in state.legal_actions()}
            assert env.senses()[0, mover].tolist() == senses_of(name, state)
            assert set(np.flatnonzero(env.legal()[0, mover])) == set(actions)
            action = actions[int(player.decide(env, seat)[0, 0])] if mover == seat else rival.step(state)
            moves += [(state.history(), action)] * (mover == seat)
            env.step(np.full((1, 2, 1), option_of(name, state, action)))
            state.apply_action(action)
        assert env.is_over()[0] and env.returns()[0].tolist() == state.returns()
        points.append((state.returns()[seat] + 1) / 2)
        if adapts:
            player.adapt(1 - points[-1])
    return points, moves


def thrown_away(moves) -> str:
    """Of the positions in which a win or a draw could be had."""
    import bitbully

    solver, errors = bitbully.BitBully(), []
    for history, action in moves:
        outcomes = {move: np.sign(score) for move, score in solver.score_all_moves(bitbully.Board(history)).items()}
        errors += [outcomes[action] < max(outcomes.values())] * int(max(outcomes.values()) >= 0)
    return f"{np.mean(errors):.1%} of {len(errors)} positions"


def summary(points) -> str:
    return f"{np.mean(points):.1%} ({points.count(1)} won, {points.count(0.5)} drawn, {points.count(0)} lost)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="+", choices=GAMES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[41])
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the agents")
    options = parser.parse_args()
    for name in options.names:
        for seed in options.seeds:
            (result,) = trained_for(GAMES[name], seed, [options.seconds], options.set)
            if options.keep:
                result.champion.save(options.keep / f"{name}-{seed}.json")
            is_solved, head = name == "connect_four", f"{name}, seed {seed}, {result.agent_steps:,} moves"
            player = evoarena.Player(result.champion, think_ms=MILLISECONDS)
            points, moves = match(name, player, options.games, seed, 10_000 if is_solved else None)
            print(f"{head}: {summary(points)}", flush=True)
            if is_solved:
                print(f"  a win or a draw is thrown away in {thrown_away(moves)}")
                points, _ = match(name, evoarena.Player(result.champion, think=0), 4 * options.games, seed, 1000)
                print(f"  without search, against 1,000 simulations: {summary(points)}", flush=True)


if __name__ == "__main__":
    main()
