import base64
import json
import random

import pytest
from browsing import EXAMPLES, Client
from fuzzing import garbled, mutated
from support import rounds

from evoarena import InputError, registry
from evoarena.viewer.library import Library
from evoarena.viewer.stream import parse_command
from evoarena.viewer.trainer import Trainer


def upload(text):
    return {"name": "mine", "base64": base64.b64encode(text.encode()).decode()}


RACE = {"laps": 1, "checkpoints": [[0, 0], [5000, 0]], "turns": [{"moves": ["1 2 3"] * 4}]}
MESSAGES = {
    "kart": [
        {"type": "race", "track": "harbour", "entries": [{"agent": "champion"}, {}, {"run": "kart/deep", "epoch": 1}]},
        {"type": "race", "track": upload("0,0\n90,0\n90,90\n0,90"), "follow": "kart/deep", "wave": 1},
        {"type": "watch", "kart": 2, "mind": True},
        {"type": "blind", "kart": 0, "groups": ["beat"]},
        {"type": "drive", "steer": 1, "throttle": 1, "brake": 0, "handbrake": 0},
        {"type": "answer", "choice": 4},
    ],
    "racer": [{"type": "race", "entries": [{"agent": "racer"}, {}]}],
    "game": [
        {"type": "seats", "seats": ["you", "random"]},
        {"type": "press", "action": 0, "value": 3},
        {"type": "release", "action": 0, "seat": 0},
        {"type": "hover", "point": [1.5, 2], "bounds": [0, 0, 7, 6]},
        {"type": "click", "x": 1.5, "y": 2},
        {"type": "rest", "action": 0, "option": 2},
        {"type": "wait", "waits": False},
        {"type": "watch", "seat": 1, "mind": True},
        {"type": "blind", "groups": []},
        {"type": "go"},
    ],
    "pods": [
        {"type": "watch", "replay": upload(json.dumps(RACE)), "race": 0},
        {"type": "play", "bots": ["heuristic"] * 2, "human": True, "map": 3, "think_ms": 1, "collisions": True},
        {"type": "fly", "target": [1, 2], "turn": 0.5, "thrust": 100, "special": "boost"},
        {"type": "replays"},
    ],
    "life": [
        {"type": "create", "preset": "classic", "terrain": "uniform", "seed": 1},
        {"type": "look", "layer": "signals", "hurries": False},
        {"type": "pick", "at": [9, 9]},
    ],
    "lightbot": [
        {"type": "load", "board": upload("0@ 0*"), "entry": 0},
        {"type": "run", "board": "0@ 1 1*", "program": "main: 1 | f1: J F X 1", "recursion": True},
    ],
}


@pytest.mark.parametrize("world", registry.VIEWS)
def test_any_message_is_obeyed_or_gets_an_error(world, runs):
    library = Library(runs, None, (), 0, game=EXAMPLES / "connect_four.py")
    session, rng = registry.load(registry.VIEWS[world])(library, Trainer()), random.Random(0)

    def hear(text):
        session.handle(parse_command(text, session))
        session.step()
        session.poll()
        json.dumps([*session.outbox, session.changed and session.frame()], allow_nan=False)
        session.outbox.clear()

    if world == "game":
        hear('{"type": "open"}')
    for message in MESSAGES[world]:
        hear(json.dumps(message))
    errors = []
    for _ in range(rounds(100)):
        message = rng.choice(MESSAGES[world])
        garble = garbled(json.dumps(message).encode(), rng).decode(errors="replace")
        try:
            hear(garble if rng.random() < 0.3 else json.dumps(mutated(message, rng)))
        except InputError as error:
            errors.append(str(error))
    session.close()
    assert errors and all(errors)


def test_a_numbered_request_is_answered_ahead_of_what_it_causes(server):
    with Client(server, "lightbot") as client:
        client.send("load", board="nowhere", request=1)
        client.send("load", board="porch", request=2)
        client.send("load", board="porch")
        heard = [json.loads(client.socket.recv(timeout=120)) for _ in range(4)]
    answers = [(message["type"], message.get("request")) for message in heard]
    assert answers == [("error", 1), ("accepted", 2), ("board", None), ("board", None)]
