import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from support import EVOARENA, cli

from evoarena import InputError, pods
from evoarena.intervals import share_interval
from evoarena.matches.ratings import fit_ratings
from evoarena.worlds.pods.sim.protocol import as_lines

PATIENT = {"limit_ms": 20_000, "first_limit_ms": 60_000}
FLY_AT_GOALS = """
import sys
input()
goals = [input() for _ in range(int(input()))]
while True:
    for pod in [input().split() for _ in range(4)][:2]:
        print("thinking", file=sys.stderr)
        print(goals[int(pod[5])], 80, "hello", end="\\r\\n", flush=True)
"""


def quoted(*words):
    """In double quotes, which Windows also reads."""
    return " ".join(f'"{word}"' for word in words)


def script(code):
    Path("my bot.py").write_text(code)
    return quoted(sys.executable, "my bot.py")


def saved(folder):
    return [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(Path(folder).glob("game-*"))]


@pytest.mark.slow
def test_a_match_plays_each_map_from_both_sides_and_repeats_with_any_workers():
    arguments = ["pods", "match", "genetic", "heuristic", "--games=4", "--simulations=30", "--laps=1", "--json"]
    report, _ = (json.loads(cli(*arguments, f"--workers={n}", f"--replays=with-{n}").stdout) for n in (1, 3))
    games = saved("with-1")
    assert games == saved("with-3")
    assert [game["bots"][0] for game in games] == ["genetic", "heuristic"] * 2
    assert games[0]["checkpoints"] == games[1]["checkpoints"] != games[2]["checkpoints"]
    winners = [game["bots"][game["winner"]] for game in games]
    assert (report["games"], report["timeouts"]) == (4, [0, 0])
    assert report["wins"] == [winners.count("genetic"), winners.count("heuristic")]
    assert list(pods.replay("with-1/game-0002.jsonl.gz")) == games[1:2]
    assert "already holds" in cli(*arguments, "--replays=with-1").stderr


@pytest.mark.slow
def test_outside_bots_play_whole_games_and_are_rated():
    ours = quoted(*EVOARENA, "pods", "bot", "genetic", "--simulations=300", "--think-ms=9000")
    result = pods.match([script(FLY_AT_GOALS), ours, "heuristic"], games=2, laps=2, **PATIENT)
    assert (result.games, result.faults, result.wins[0]) == (6, [], 0)
    assert result.ratings[0][0] < min(result.ratings[1][0], result.ratings[2][0])


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("1 / 0", "exited with status 1, saying 'ZeroDivisionError"),
        ("while True: print('1 1 100\\n' * 999)", "flooded"),
        ("while True: print('x' * 9999, end='')", "flooded"),
        ("import sys; sys.stdout.buffer.write(b'\\xff?\\nno\\n')", "illegal move"),
        ("print('1 1 201\\n1 1 1\\n', end='')", "at most 200"),
    ],
)
def test_a_faulty_bot_loses_with_the_reason_and_the_match_goes_on(code, reason):
    result = pods.match([script(code), "heuristic"], games=2, replays="games", **PATIENT)
    assert (result.wins, result.timeouts) == ([0, 2], [0, 0])
    assert [reason in fault for fault in result.faults] == [True, True]
    assert next(pods.replay("games/game-0001.jsonl.gz"))["end"] == "forfeit"


HANG_WITH_A_CHILD = """
import subprocess, sys
hold = "import filelock, os, time; name = os.urandom(8).hex(); (lock := filelock.FileLock(f'{name}.lock')).acquire()"
hold += "; open(f'{name}.held', 'w').close(); print(flush=True); time.sleep(600)"
subprocess.Popen([sys.executable, "-c", hold], stdout=subprocess.PIPE).stdout.readline()
print("0 0 100\\n0 0 100\\n", end="", flush=True)
while True:
    print("noise", file=sys.stderr)
"""


def test_a_hung_bot_loses_and_leaves_no_process():
    result = pods.match(["heuristic", script(HANG_WITH_A_CHILD)], games=2, first_limit_ms=60_000, limit_ms=200)
    assert (result.wins, result.timeouts) == ([2, 0], [0, 2])
    held = list(Path().glob("*.held"))
    assert len(held) == 2
    for path in held:
        with FileLock(path.with_suffix(".lock"), timeout=20):  # free once the process that held it has ended
            pass


def test_a_bot_that_would_fly_out_of_all_range_forfeits():
    result = pods.match([script(FLY_AT_GOALS.replace("80", "-999999999999")), "heuristic"], games=1, **PATIENT)
    assert result.wins == [0, 1] and "a thrust is at most" in result.faults[0]


def test_a_time_attack_says_why_a_bot_did_not_finish():
    notices = []
    assert (
        pods.time_attack(script("raise SystemExit(3)"), 4, effort=pods.Effort(think_ms=60_000), notify=notices.append)
        is None
    )
    assert "exited with status 3" in notices[0]


def test_one_map_may_be_given_without_a_list():
    pods.match(["heuristic"] * 2, games=1, laps=1, maps="12", replays="games")
    assert np.array_equal(saved("games")[0]["checkpoints"], pods.Race(np.int64(12)).checkpoints)


def test_an_unknown_bot_is_named():
    with pytest.raises(InputError, match="did you mean 'genetic'"):
        pods.match(["genetik", "heuristic"])


def test_intervals_and_ratings_match_known_values():
    assert share_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998
    (first, margin), (second, _) = fit_ratings(np.array([[0, 7597], [2403, 0]]))
    assert (first - second, 2 * margin) == pytest.approx((200, 8), abs=0.5)


def test_the_referee_speaks_brutaltester_s_protocol():
    race, sent = (
        pods.Race([(0, 0), (5000, 0), (3000, 3000)]),
        ["###Seed 5", "###Validate", "3", "0 0", "5000 0", "3000 3000"],
    )
    expected = "".join(f"###Input {team}\n3\n3\n0 0\n5000 0\n3000 3000\n" for team in (0, 1))
    bot = pods.Bot("heuristic", race)
    while not race.end:
        expected += "".join(f"###Input {t}\n{as_lines(race.observe(t))}###Output {t} 2\n" for t in (0, 1))
        race.step(moves := ["0 -9999 100", "0 -9999 100", *bot.answer(race.observe(1))])
        sent += moves
    assert cli("pods", "referee", input="\n".join(sent)).stdout == f"{expected}###End 1 0\n"
    illegal = "###Seed 5\n###Start 2\n1 1 1\n1 1 1\nnonsense\n"
    first, second = (cli("pods", "referee", input=illegal).stdout for _ in range(2))
    assert first == second
    assert first.endswith("###Output 1 2\n###End 0 1\n")
