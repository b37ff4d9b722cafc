"""Loading a game from any of the ways in which a user can name it."""

import os
from pathlib import Path
from typing import Any

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify
from evoarena.files import StrPath
from evoarena.games.compiled.importing import split_source, stop_if_importing
from evoarena.games.compiled.world import World
from evoarena.games.game import Game
from evoarena.games.hosted.launching import hosted_file
from evoarena.games.hosted.python_games import is_zoo_module

GameSource = World | StrPath
_LIBRARIES = (".so", ".dylib", ".dll")
_SOURCES = (".c", ".cc", ".cpp", ".h", ".rs", ".zig")


def _kind(world: str) -> Any:
    return registry.load(registry.GAMES[world])


def load_game(source: GameSource, notify: Notify) -> Game:
    """Load a World, a game's file in any language, a PettingZoo module, a built-in game, or a Gymnasium id."""
    stop_if_importing()
    if not isinstance(source, World | str | os.PathLike):
        raise InputError(f"expected a World, a game's file or a Gymnasium id, and got {source!r:.60}")
    text = "" if isinstance(source, World) else os.fspath(source)
    game = None
    if isinstance(source, World):
        game = _kind("custom").of_world(source, notify)
    elif split_source(text)[0].suffix.lower() == ".py":
        game = _kind("custom").from_file(text, notify)
    elif hosted_file(text):
        game = _kind("hosted").from_file(text, notify)
    elif text.lower().endswith(_SOURCES):
        library = Path(text).with_suffix(".so")
        raise InputError(f"{text}: is source code; build it first, as in: cc -O2 -shared -fPIC {text} -o {library} -lm")
    elif text in registry.GAMES and hasattr(_kind(text), "spec"):
        game = _kind(text)()
    elif text.lower().endswith(_LIBRARIES) or Path(text).is_file():
        game = _kind("native").from_file(text, notify)
    elif Path(f"{text}.py").is_file() or Path(text).is_dir():
        raise InputError(f"{text}: is no game; name its file, such as {text}.py")
    elif is_zoo_module(text):
        game = _kind("pettingzoo")(text)
    found: Game = game or _kind("gym")(text)
    return found


def game_of(agent: Agent, named: GameSource | None, notify: Notify) -> Game:
    """Load the game that is `named`, or if that is None, the game that the agent remembers."""
    if named is not None:
        return load_game(named, notify)
    stop_if_importing()
    if agent.world not in registry.GAMES:
        raise InputError(f"the agent is of the world '{agent.world}', which is no game; name one with --game")
    game: Game = _kind(agent.world).of_agent(agent, notify)
    return game


def change_notice(game: Game, agent: Agent) -> str | None:
    """Give a warning if the game's rules have changed since the agent was trained, and otherwise None."""
    then, now = agent.about.get("rules"), game.rules_digest
    if then is None:
        then, now = agent.about.get("fingerprint"), game.fingerprint
    is_comparable = isinstance(then, str) and now and then.rpartition(":")[0] == now.rpartition(":")[0]
    if not is_comparable or then == now or agent.world != game.world:
        return None
    advice = "Training its run again goes on under the new rules."
    if len(game.spec.role_names) > 1 and not agent.roles:
        advice = "Its one network plays every role; train with --fresh to give each role its own."
    return (
        f"Warning: {game.spec.name} has changed since the agent was trained, so the agent may play worse than it did. "
        + advice
    )
