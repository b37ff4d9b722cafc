"""The host for plain Python. docs/protocol.md has the messages.

Its two arguments are `world file.py:NAME`, `pickle FILE` for a pickled World, or `pettingzoo SOURCE`.
"""

import contextlib
import functools
import inspect
import io
import json
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pydantic.alias_generators import to_camel

from evoarena.brains.controls import Choice
from evoarena.errors import InputError
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.importing import import_file, is_users_file, split_source, world_in
from evoarena.games.hosted.description import Facts
from evoarena.games.hosted.hosts.adapter import Adapter
from evoarena.games.hosted.protocol import ERROR, HEADER, JSON, ROWS, VERSION, Command, Sizes
from evoarena.games.senses import Entities, Grid
from evoarena.kernels.dice import keys_of

_FUNCTIONS = "reset", "sense", "act", "legal", "acting", "winner", "redeal", "copy", "draw", "click"
_REPLIES = sys.stdout.buffer

dice = np.zeros(1, np.uint64)
_seeded: set[object] = set()  # the modules whose generators the current call has used


def _seed_on_first_use(module: Any) -> None:
    """Make the generator of `random` or `np.random` follow from the dice.

    Seeding is slow, so it is put off until a call of the game first draws a number.
    """
    seed = module.seed
    generator = module.random.__self__

    def seeding(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def seeded(*arguments: Any, **options: Any) -> Any:
            if module not in _seeded:
                _seeded.add(module)
                dice[:] = keys_of(dice, 0)
                seed(int(dice[0]) % 2**32)
            return function(*arguments, **options)

        return seeded

    for name, function in list(vars(module).items()):
        if getattr(function, "__self__", None) is generator:
            setattr(module, name, seeding(function))


def _as_json(value: Any) -> Any:
    match value:
        case Grid():
            return {"grid" if key == "name" else key: size for key, size in vars(value).items() if size is not None}
        case Entities():
            return {"entities": value.name, "most": value.most, "fields": value.fields}
        case Choice():
            return vars(value)
    return np.asarray(value).tolist()


def _reply(kind: bytes, content: Any) -> None:
    payload = content.tobytes() if kind == ROWS else json.dumps(content, default=_as_json).encode()
    view = memoryview(b"<evoarena:%b%08x>%b" % (kind, len(payload), payload))
    while view:
        view = view[_REPLIES.write(view) :]


def _reply_error(function: str, error: BaseException) -> None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users_file(frame.filename)]
    place = {"file": frames[-1].filename, "line": frames[-1].lineno} if frames else {}
    message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    _reply(ERROR, {"function": function, "message": message, **place})


class _Server:
    """Answers requests. `game` has an `Adapter`'s functions, and `world` has the facts, scripts, `draw` and `click`."""

    def __init__(self, game: Any, world: Any) -> None:
        self.calling = ""
        self._game = game
        self._world = world
        self._states: dict[int, Any] = {}

    def description(self) -> dict[str, Any]:
        files = (str(getattr(module, "__file__", None)) for module in list(sys.modules.values()))
        return {
            "protocol": VERSION,
            "facts": {to_camel(name): getattr(self._world, name, None) for name in Facts.model_fields},
            "members": [name for name in _FUNCTIONS if getattr(self._game, name, getattr(self._world, name, None))],
            "scripted": list(self._world.scripted),
            "files": [file for file in files if is_users_file(file)],
            "notices": getattr(self._world, "notices", []),
        }

    def answer(self, command: int, argument: int, sizes: Sizes, rows: Any) -> tuple[bytes, Any]:
        if command <= Command.REDEAL:
            return ROWS, self._advance(command, sizes, rows)
        if command == Command.SCRIPT:
            name, script = list(self._world.scripted.items())[argument]
            self.calling = f"the scripted player '{name}'"
            for row in rows:
                _take_dice(row["dice"])
                script(self._states[row["slot"]], int(row["seat"]), row["actions"][: sizes.actions], dice)
                row["dice"] = dice[0]
            return ROWS, rows
        state = self._states[rows["slot"][0]]
        if command == Command.CLICK:
            self.calling = "click"
            return JSON, self._world.click(state, *rows["actions"][0, :2].tolist())
        self.calling = "draw"
        self._world.draw(state, canvas := _Recorder())
        return JSON, canvas.calls

    def _advance(self, command: int, sizes: Sizes, rows: Any) -> Any:
        game = self._game
        states = self._states
        count = len(rows)
        observations = np.zeros(count, sizes.observation)
        actions = rows["actions"][:, : sizes.players * sizes.actions].astype(float).reshape(count, sizes.players, -1)
        senses = np.zeros((count, sizes.players, sizes.senses), np.float32)
        allowed = np.ones((count, sizes.players, sizes.options), bool)
        rewards = observations["rewards"]
        acting = observations["acting"]
        outcomes = []
        for row, (its_dice, slot, source, seat, is_last, _) in enumerate(rows.tolist()):
            _take_dice(its_dice)
            is_over = False
            winner = -1
            if command == Command.RESET:
                self.calling = "reset"
                states[slot] = game.reset(dice)
            elif source >= 0:
                self.calling = "copying the state"
                states[slot] = game.copy(states[source])
            if command == Command.ACT:
                self.calling = "act"
                is_over = bool(game.act(states[slot], actions[row], rewards[row], dice))
            elif command == Command.REDEAL:
                self.calling = "redeal"
                game.redeal(states[slot], seat, dice)
            if not (is_over or is_last):
                self._observe(states[slot], acting[row], senses[row], allowed[row])
            elif game.winner:
                self.calling = "winner"
                winner = int(game.winner(states[slot]))
            outcomes.append((dice[0], is_over, winner))
        observations[["dice", "is_over", "winner"]] = outcomes
        observations["senses"], observations["allowed"] = (
            table.reshape(count, table[:1].size) for table in (senses, allowed)
        )
        return observations

    def _observe(self, state: Any, acting: Any, senses: Any, allowed: Any) -> None:
        game = self._game
        for seat in range(len(acting)):
            self.calling = "acting"
            if not game.acting or game.acting(state, seat):
                acting[seat] = 1
                self.calling = "sense"
                game.sense(state, seat, senses[seat])
                if game.legal:
                    self.calling = "legal"
                    game.legal(state, seat, allowed[seat])


def _take_dice(state: int) -> None:
    dice[0] = state
    _seeded.clear()


class _Recorder:
    """A canvas that records its calls, with each call's arguments in the order that `Canvas` takes them."""

    def __init__(self) -> None:
        self.calls: list[list[Any]] = []

    def __getattr__(self, shape: str) -> Callable[..., None]:
        signature = inspect.signature(method := getattr(Canvas, shape))

        def note(*arguments: Any, **options: Any) -> None:
            bound = signature.bind(self, *arguments, **options)
            bound.apply_defaults()
            self.calls.append([method.__name__, *bound.args[1:]])

        return note


def _server(kind: str, source: str) -> _Server:
    if kind == "pettingzoo":
        from evoarena.games.hosted.hosts.zoo import ZooAdapter

        zoo = ZooAdapter(source)
        return _Server(zoo, zoo)
    if kind == "pickle":
        world = pickle.loads(Path(source).read_bytes())
    else:
        world = world_in(vars(import_file(str(split_source(source)[0]), lambda _: None)), source)
    return _Server(_copying_if_it_can(Adapter(world)), world)


def _copying_if_it_can(game: Any) -> Any:
    """Give `game`, without its `copy` if the state cannot be copied, such as one with a pygame Surface.

    Training needs copies only for a search.
    """
    with contextlib.suppress(Exception, SystemExit):  # a fault of reset is reported by the first episode
        state = game.reset(dice)
        copy = game.copy
        game.copy = None
        copy(state)
        game.copy = copy
    return game


def main() -> None:
    for module in (random, np.random):
        _seed_on_first_use(module)
    requests, sys.stdin = sys.stdin.buffer, io.StringIO()
    try:
        server = _server(*sys.argv[1:])
        _reply(JSON, server.description())
    except Exception as error:
        return _reply_error("loading", error)
    while len(header := requests.read(HEADER.size)) == HEADER.size:
        command, count, argument, *numbers, _ = HEADER.unpack(header)
        sizes = Sizes(*numbers)
        rows = np.frombuffer(bytearray(requests.read(count * sizes.request.itemsize)), sizes.request)
        try:
            _reply(*server.answer(command, argument, sizes, rows))
        except (Exception, SystemExit) as error:
            _reply_error(server.calling, error)
    return None


if __name__ == "__main__":
    main()
