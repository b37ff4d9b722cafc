# ruff: noqa: E501
"""Whether `report` finds faults that are planted in the examples, and whether it raises false ones in fair games.

python benchmarks/report_faults.py faults fair known --seed 51

Each game is trained with default settings for 15 s of one worker, unless the fault is in the training. A counter-player
then gets 10 s. `known` has the values of noughts and crosses and of Kuhn poker.
"""

import argparse
import os
import tempfile
from pathlib import Path

from poker import KUHN
from training import trained_for

import evoarena
from evoarena.games.starters import write_starter

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SECONDS, COUNTER_SECONDS = 15, 10

ROCK_PAPER_SCISSORS = """
from evoarena import custom

class State:
    throws: int = 0

def sense(state, player, senses):
    senses[0] = state.throws / 5

def act(state, actions, rewards, dice):
    rewards[0] = (int(actions[0, 0]) - int(actions[1, 0]) + 4) % 3 - 1
    rewards[1] = -rewards[0]
    state.throws += 1
    return state.throws == 5

WORLD = custom.World(name="hands", state=State, players=2, max_steps=5, senses=["round"], reset=lambda state, dice: None,
                     actions=[custom.Choice("throw", ["rock", "paper", "scissors"])], sense=sense, act=act)
"""

FAULTS = [
    ("seat_advantage", "sumo", [("(PUSH / max", "((PUSH + 0.002 * player) / max")], {}),
    ("seat_advantage", "duel", [("< gap(state, nearest)", "< gap(state, nearest) - 0.1")], {}),
    ("dominant_action", "hands", [("    rewards[1] =", "    rewards[0] += 2 * (int(actions[0, 0] == 0) - int(actions[1, 0] == 0))\n    rewards[1] =")], {}),
    ("dominant_action", "snake", [('"right"])]', '"right"]), custom.Choice("bonus", ["no", "yes"])]'), ("return 1.0, state", "return 1.0 + actions[1], state")], {}),
    ("unused_action", "snake", [('"right"])]', '"right", "back"])]')], {}),
    ("unused_action", "sumo", [('"sidestep"]', '"sidestep", "shout"]')], {}),
    ("timeouts", "sumo", [("    state.ring -= 0.9 / STEPS\n", ""), ("ring: float = 1.0", "ring: float = 4.0")], {}),
    ("loses_to_script", "duel", [("senses[axis] = state.coin[axis] - state.place[player, axis]", "senses[axis] = state.coin[0] - state.place[player, 0]")], {}),
    ("loses_to_script", "coins", [("(coin(state, column, depth) - 5) / 4", "(coin(state, column, 1) - 5) / 4"), ("perfect_information=True", "perfect_information=False")], {}),
    ("exploitable", "hands", [], {"sampling": "never"}),
]  # fmt: skip
FAIR = "sumo", "snake", "duel", "hands"


def game_file(name: str, edits=()) -> str:
    folder = Path(tempfile.mkdtemp(dir="."))
    if name in ("duel", "coins"):
        text = write_starter(str(folder / name), 2, "python", has_turns=name == "coins")[0][0].read_text("utf-8")
    else:
        text = ROCK_PAPER_SCISSORS if name == "hands" else (EXAMPLES / f"{name}.py").read_text("utf-8")
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (file := folder / f"{name}.py").write_text(text, "utf-8")
    return str(file.resolve())


def report_on(game, seed: int, settings=None, seconds: float = SECONDS):
    assignments = [f"{key}={value}" for key, value in (settings or {}).items()]
    (result,) = trained_for(game, seed, [seconds], assignments)
    return evoarena.report(result.champion, game=game, duration=COUNTER_SECONDS, seed=seed, workers=1)


def faults(seed: int) -> None:
    found = 0
    for kind, name, edits, settings in FAULTS:
        kinds = [finding.kind for finding in report_on(game_file(name, edits), seed, settings).findings]
        found += kind in kinds
        print(f"{kind} in {name}: {kinds}", flush=True)
    print(f"found {found} of {len(FAULTS)} planted faults")


def fair(seed: int) -> None:
    reports = [report_on(game_file(name), seed + offset) for name in FAIR for offset in range(5)]
    for report in reports:
        for finding in report.findings:
            print(f"{report.game}: {finding.text}")
    print(f"{sum(bool(report.findings) for report in reports)} of {len(reports)} fair games have a finding")


def known(seed: int) -> None:
    report = report_on(str(EXAMPLES.parent / "benchmarks/noughts.py"), seed, seconds=5)
    print(f"noughts and crosses: {report.draws.value:.0%} draws; findings {[one.kind for one in report.findings]}")
    first = report_on(KUHN, seed, seconds=60).seats[0]
    print(f"Kuhn poker's first seat: {first.mean_return:.4f}, which is {first.mean_return + 1 / 18:+.4f} from −1/18")


if __name__ == "__main__":
    parts = {"faults": faults, "fair": fair, "known": known}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--seed", type=int, default=51)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in options.parts:
            parts[part](options.seed)
