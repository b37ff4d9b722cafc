"""Evolution against version 0.2.0, and `Env` against a game's bare machine code. All on one core, in turns.

git worktree add ../released-0.2 0a815d2
python benchmarks/env_speed.py ../released-0.2
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numba
import numpy as np
from game_speed import SWING_UP

import evoarena
from evoarena.games.machine.calls import call
from evoarena.games.machine.entries import ACT, ACTING, LEGAL, SENSE

ROUNDS, COUNT = 5, 1024
TIMED_RUN = """
import sys, tempfile, time
import evoarena

marks = []
with tempfile.TemporaryDirectory() as run:
    mark = lambda progress: marks.append((progress.row["agent_steps"], time.process_time()))
    evoarena.train(sys.argv[1], run=run, epochs=int(sys.argv[2]), optimizer="es", workers=1, on_epoch=mark)
print((marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1]))
"""
WITH_ACTING = "    acting=lambda state, player: player == state.moves % 2,\n    legal=legal,\n"


def compare(what: str, ours, theirs, baseline: str) -> None:
    """Each contender gives its steps a second."""
    ours(), theirs()
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    own, other = (statistics.median(rates) / 1e6 for rates in zip(*pairs, strict=True))
    ratio = statistics.median(a / b for a, b in pairs)
    print(f"{what}: {own:.2f} million steps a second, and {baseline} {other:.2f}: {ratio:.2f}", flush=True)


def evolving(source: Path, game: object, epochs: int):
    """The rate of a whole run with validation, from the end of its first epoch, with the package in `source`.

    Each run has a process of its own: within one, where the machine code happens to lie changes its speed by a fifth.
    """

    def rate() -> float:
        command = [sys.executable, "-c", TIMED_RUN, str(game), str(epochs)]
        return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(source)}))

    return rate


def against_release(checkout: Path, folder: str) -> None:
    """Both versions play the release's own examples."""
    ours, theirs = Path(evoarena.__file__).parents[1], checkout / "src"
    for name, epochs in {"snake": 30, "sumo": 15, "connect_four": 10, "kart": 40}.items():
        game = name if name == "kart" else checkout / f"examples/{name}.py"
        compare(name, evolving(ours, game, epochs), baseline := evolving(theirs, game, epochs), "0.2.0")
        if name == "connect_four":
            (changed := Path(folder, "four.py")).write_text(game.read_text().replace("    legal=legal,\n", WITH_ACTING))
            compare(f"{name} with acting", evolving(ours, changed, epochs), baseline, "0.2.0")


@numba.njit
def _step_bare(entries, header, count, table, moves):
    for move in moves:
        for index in range(len(table)):
            table[index] = move[index]
        for entry in entries:
            call(entry, header, 0, count)


def against_machine_code(game) -> None:
    """Both make the same moves from the same states, sensing and asking for legal moves before each."""
    start, player, moves = evoarena.Env(game, COUNT), evoarena.Player("random"), []
    env = start.copy()
    while env.is_over().mean() < 0.25 and len(moves) < 200:
        moves.append(np.stack([player.decide(env, seat) for seat in range(env.players)], axis=1))
        env.step(moves[-1])
    rows, repeats = np.array(moves).reshape(len(moves), -1), 2000 // len(moves)

    def rate(step_through) -> float:
        seconds = 0.0
        for _ in range(repeats):
            twin, started = start.copy(), time.thread_time()
            step_through(twin)
            seconds += time.thread_time() - started
            assert np.array_equal(twin.returns(), env.returns())
        return repeats * len(moves) * COUNT / seconds

    def from_python(twin) -> None:
        for move in moves:
            twin.senses(), twin.legal()
            twin.step(move)

    entries = np.array([address for kind in (SENSE, LEGAL, ACT, ACTING) if (address := start._batch._entries[kind])])

    def bare(twin) -> None:
        _step_bare(entries, twin._batch._address, COUNT, twin._batch.actions.reshape(-1), rows)

    compare(f"Env of {start._game.name}", lambda: rate(from_python), lambda: rate(bare), "bare")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("released", type=Path, nargs="?", help="without it, only Env is measured")
    checkout, examples = parser.parse_args().released, Path(__file__).parents[1] / "examples"
    for one in (examples / "snake.py", examples / "sumo.py", examples / "connect_four.py", SWING_UP):
        against_machine_code(one)
    if checkout:
        with tempfile.TemporaryDirectory() as temporary:
            against_release(checkout, temporary)
