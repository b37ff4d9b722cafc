import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import FIXTURES, cli

from evoarena import InputError, pods

PATIENT = {"limit_ms": 20_000, "first_limit_ms": 60_000}
CRASHES_ON_TURN_4 = """
import sys
def think(turn):
    return 100 // (4 - turn)
input()
goals = [input() for _ in range(int(input()))]
for turn in range(1, 99):
    pods = [input().split() for _ in range(4)]
    print("x" * 20_000 * (turn == 2), f"<b>turn {turn}</b>", file=sys.stderr)
    print(goals[1], think(turn), "hello")
    print("0.5 7 -3")
"""
ONE_POD = """
while True:
    x, y, goal_x, goal_y, distance, angle = map(int, input().split())
    input()
    print(goal_x, goal_y, 100 if abs(angle) < 90 else 0)
"""
NEVER_FLUSHES = """
#include <stdio.h>
int main(void) {
    for (int x, y, other; scanf("%d%d%d%d%d%d%d%d", &other, &other, &x, &y, &other, &other, &other, &other) == 8;)
        printf("%d %d 60\\n", x, y);
}
"""


def test_a_crash_shows_its_traceback_and_the_game_keeps_what_was_said():
    Path("my bot.py").write_text(CRASHES_ON_TURN_4)
    result = pods.match(["heuristic", "my bot.py"], games=2, replays="games", notify=(said := []).append, **PATIENT)
    assert sum("in think" in text and "ZeroDivisionError" in text for text in said) == 1
    assert [("negative thrust" in warning) for warning in result.warnings] == [True]
    assert (result.better, "2 of 2 games were forfeited" in result.doubt) == (None, True)

    game = next(pods.replay("games/game-0001.jsonl.gz"))
    first, second, third = (turn["logs"][0] for turn in game["turns"])
    assert (first["team"], first["input"][:2], first["stderr"]) == (1, "3\n", " <b>turn 1</b>\n")
    assert first["output"][0].endswith(" 33 hello")
    assert len(second["stderr"]) < 8100
    assert second["stderr"].startswith("[12,015 earlier bytes")
    assert third["input"].split()[:4] == [str(n) for n in game["turns"][1]["pods"][2][:4]]
    assert "Traceback" in game["logs"][0]["stderr"]

    again = cli("pods", "rerun", "games/game-0001.jsonl.gz", "my bot.py")
    assert (again.returncode, "in think" in again.stderr, "turn 4: exited" in again.stdout) == (1, True, True)
    Path("mended.py").write_text(CRASHES_ON_TURN_4.replace("4 - turn", "5 - turn"))
    turns = json.loads(cli("pods", "rerun", "games/game-0001.jsonl.gz", "mended.py", "--turn=3", "--json").stdout)[
        "turns"
    ]
    assert [turn["question"] for turn in turns] == [log["input"] for log in (first, second, third)]
    assert [turns[2][key][0].split()[2] for key in ("lines", "saved")] == ["50", "100"]


def test_a_bot_that_never_flushes_plays(monkeypatch):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Path("bot.c").write_text(NEVER_FLUSHES)
    Path("bot.py").write_text(ONE_POD)
    subprocess.run(["cc", "bot.c", "-o", "bot"], check=True)
    result = pods.match(["bot", "bot.py"], games=2, league="bronze", laps=1, limit_ms=5000, first_limit_ms=5000)
    assert (result.faults, result.endings) == ([], {"finish": 2})


def test_a_one_pod_bot_in_the_wrong_league_is_pointed_to_its_own():
    Path("bot.py").write_text(ONE_POD)
    result = cli("pods", "match", "bot.py", "heuristic", "--games=6", "--first-limit-ms=30000")
    assert (result.returncode, "--league bronze" in result.stderr, "is better" in result.stdout) == (1, True, False)


def test_one_pod_is_told_its_own_protocol_and_keeps_to_its_leagues_limits():
    race, legend = (pods.Race([(0, 0), (9000, 0), (3000, 5000)], league=name) for name in ("bronze", "legend"))
    assert [pod[:2] for pod in race.pods] == [pod[:2] for pod in legend.pods[:2]]
    assert race.observe(0) == [[0, -500, 9000, 0, 9013, 0], [0, 500]]
    for _ in range(2):
        race.step(["0 -99999 BOOST", "0 99999 100"])
    assert [pod[3] for pod in race.pods] == [-int((552 + 100) * 0.85), int((85 + 100) * 0.85)]
    assert race.observe(1)[0][5] == -95  # its checkpoint is behind, on the side of falling angles
    for move, cause in {"0 0 101": "at most 100", "0 0 SHIELD": "no SHIELD"}.items():
        with pytest.raises(InputError, match=cause):
            race.step([move, "0 0 0"])
    with pytest.raises(InputError, match="starter and heuristic"):
        pods.match(["champion", "heuristic"], league="silver")


def test_a_stored_game_of_version_2_opens_whole():
    game = next(pods.replay(FIXTURES / "pods-replay-v2.jsonl.gz"))
    assert (game["league"], game["end"], len(game["turns"][-1]["pods"])) == ("silver", "finish", 2)
    assert game["turns"][0]["logs"][0]["stderr"] == "<b>turn 1</b>\n"
