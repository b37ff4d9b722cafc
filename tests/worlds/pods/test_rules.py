import gzip
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, cli

from evoarena import InputError, pods
from evoarena.worlds.pods.sim.maps import draw_map, load_map

STRAIGHT = [(0, 0), (10_000, 0)]


class PlainRace:
    """The rules again, slowly, with complex numbers."""

    def __init__(self, race):
        self.goals = [complex(*point) for point in race.checkpoints]
        self.p, self.v = [complex(*pod[:2]) for pod in race.pods], [0j] * 4
        self.angle, self.k, self.shield, self.boosts, self.turn = [-math.pi / 180] * 4, [1] * 4, [0] * 4, [1] * 4, 0

    def obey(self, i, move):
        x, y, word = move.split()
        power = int(word) if word.isdigit() else 650 if word == "BOOST" and self.boosts[i] else 200
        self.boosts[i] *= word != "BOOST"
        self.shield[i] = 4 if word == "SHIELD" else self.shield[i]
        if (aim := complex(int(x), int(y)) - self.p[i]) != 0:
            bearing, limit = math.atan2(aim.imag, aim.real), math.radians(18)
            turn = math.remainder(bearing - self.angle[i], math.tau)
            self.angle[i] = self.angle[i] + math.copysign(limit, turn) if self.turn and abs(turn) > limit else bearing
            self.v[i] += complex(math.cos(self.angle[i]), math.sin(self.angle[i])) * (0 if self.shield[i] else power)

    def contact(self, a, b):
        d, w = self.p[b] - self.p[a], self.v[b] - self.v[a]
        roots = np.roots([abs(w) ** 2, 2 * (d * w.conjugate()).real, abs(d) ** 2 - 800**2])
        return 0 if abs(d) <= 800 else min((t.real for t in roots if t.imag == 0 and t.real >= 0), default=2)

    def bounce(self, a, b):
        distance = abs(self.p[b] - self.p[a])
        normal, give = (self.p[b] - self.p[a]) / distance, [0.1 if self.shield[i] == 4 else 1 for i in (a, b)]
        force = ((self.v[a] - self.v[b]) * normal.conjugate()).real / sum(give)
        for i, sign, share in zip((a, b), (-1, 1), give, strict=True):
            self.v[i] += sign * normal * (force + max(force, 120)) * share
            self.p[i] += sign * normal * (max(800 - distance, 0) / 2 + 1e-5)

    def test_goals(self, marks):
        for i, (mark, place) in enumerate(zip(marks, self.p, strict=True)):
            goal = self.goals[self.k[i] % len(self.goals)]
            along = min(max(((goal - mark) / (place - mark)).real, 0), 1) if place != mark else 0
            self.k[i] += abs(mark + along * (place - mark) - goal) < 600

    def step(self, moves):
        for i, move in enumerate(moves):
            self.obey(i, move)
        left = 1
        while left > 0:
            time, a, b = min((self.contact(a, b), a, b) for a in range(4) for b in range(a))
            marks, self.p = self.p, [p + v * min(time, left) for p, v in zip(self.p, self.v, strict=True)]
            if (left := left - time) > 0:
                self.bounce(a, b)
                self.test_goals(marks)
        self.p = [complex(math.floor(p.real + 0.5), math.floor(p.imag + 0.5)) for p in self.p]
        self.v = [complex(int(v.real * 0.85), int(v.imag * 0.85)) for v in self.v]
        self.test_goals(marks)
        self.shield, self.turn = [max(s - 1, 0) for s in self.shield], self.turn + 1


@given(st.integers(0, 10**6))
def test_the_simulator_agrees_with_a_plain_twin(seed):
    rng = np.random.default_rng(seed)
    plain = PlainRace(race := pods.Race(draw_map(rng), laps=9))
    for _ in range(25):
        goals = [np.add(race.checkpoints[pod[5]], rng.integers(-900, 900, 2)) for pod in race.observe(0)]
        moves = [f"{x} {y} {rng.choice([*['200'] * 9, '73', 'BOOST', 'SHIELD'])}" for x, y in goals]
        race.step(moves)
        plain.step(moves)
        expected = [[p.real, p.imag, v.real, v.imag, k] for p, v, k in zip(plain.p, plain.v, plain.k, strict=True)]
        assert [[*pod[:4], pod[5]] for pod in race.pods] == expected


def test_the_referee_s_races_are_reproduced_exactly(shared, tmp_path):
    lines = gzip.decompress((shared / "pods/referee-traces.jsonl.gz").read_bytes()).splitlines()
    recorded = list(map(json.loads, lines))
    bare = [
        {"laps": r["laps"], "checkpoints": r["checkpoints"], "turns": [{"moves": t["moves"]} for t in r["turns"]]}
        for r in recorded
    ]
    (tmp_path / "moves.jsonl").write_text("\r\n".join(map(json.dumps, bare)), encoding="utf-8-sig")
    assert [json.loads(line) for line in cli("pods", "replay", "moves.jsonl").stdout.splitlines()] == recorded
    assert len(recorded) == 40


def test_a_replay_of_format_1_opens_whole():
    path = FIXTURES / "pods-replay-v1.jsonl.gz"
    assert list(pods.replay(path)) == [json.loads(gzip.decompress(path.read_bytes()))]


def idle(race):
    return [f"{x} {y} 0" for x, y, *_ in race.pods]


@pytest.mark.parametrize(("server_clock", "allowed"), [(False, 99), (True, 100)])
def test_a_team_that_passes_nothing_runs_out_of_time(server_clock, allowed):
    race = pods.Race([(0, 0), (100, 0), (9000, 0)], collisions=False, server_clock=server_clock)
    race.step([*idle(race)[:2], "100 0 BOOST", "100 0 0"])
    assert race.clocks == [allowed, 99]
    while not race.end:
        race.step(idle(race))
    assert (race.turn, race.winner, race.end) == (1 + allowed, 1, "timeout")


def test_a_boost_works_once_and_a_shield_cuts_the_engine_for_four_turns():
    race, speeds = pods.Race(STRAIGHT), []
    for power in ("BOOST", "BOOST", "SHIELD", 200, 200, 200, 200):
        race.step([f"99999 -500 {power}", *idle(race)[1:]])
        speeds.append(race.pods[0][2])
    assert speeds == [552, 639, 543, 461, 391, 332, 452]


@pytest.mark.parametrize("collisions", [True, False])
def test_pods_pass_through_each_other_in_time_attack(collisions):
    race = pods.Race(STRAIGHT, collisions=collisions)
    race.step(["0 9999 BOOST", *idle(race)[1:]])
    assert (race.pods[1][1] > 500, len(race.impacts) > 0) == (collisions, collisions)


@pytest.mark.parametrize("move", ["1 2 201", "1 2", "nan 2 3", "1 2 boost", "1 2 3.5", "1e99 0 0", None])
def test_an_illegal_move_is_refused(move):
    with pytest.raises(InputError):
        pods.Race(1).step([move, *["0 0 0"] * 3])


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n30 40\n",
        "\ufeffMy map\r\nX;Y\r\n1;2\r\n\r\n30;40",
        "2\n1 2\n30 40",
        "name,y,x\na,2,1\nb,40,3e1",
        "[[1, 2], [30.0, 40]] # two",
    ],
)
def test_map_files_work_as_people_write_them(text, tmp_path):
    (tmp_path / "map.txt").write_text(text, encoding="utf-8")
    assert load_map("map.txt") == ((1, 2), (30, 40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n3 x\n", "line 2"),
        ("1 2\n", "not 1"),
        ('x,y\n"12,460",1\n3,4\n5,6', "line 2"),
        ("x,y\nnan,1\n3,4\n5,6", "line 2"),
        ("1 2\n1 2", "one place"),
        ("3\n1 2\n3 4", "says that it has 3"),
    ],
)
def test_a_bad_map_is_named(text, cause, tmp_path):
    (tmp_path / "map.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_map("map.txt")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no races"),
        (b"\x1f\x8bxx", "gzip"),
        (b'\n{"checkpoints": [[0, 0], [9, 9]], "turns": [{"moves": ["1 1 1"]}]}', "line 2: turn 1: a turn has 4"),
        (b'{"checkpoints": "1", "turns": []}', "list of checkpoints"),
        (b'{"version": 3, "turns": []}', "upgrade"),
    ],
)
def test_a_bad_trace_is_named(content, cause, tmp_path):
    (tmp_path / "trace").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(pods.replay("trace"))
