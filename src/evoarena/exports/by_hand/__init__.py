"""The parts of an export that are written by hand in each language, since they call a game's own adapter.

`rules` has the class that a search calls, and `opponent` has the classes Opponent and Recorder. Both reuse the dice and
adapter code of the language's host. A line that ends in the comment "search" is kept only in an export with a search,
and one that ends in "policy" only in an export without.
"""

import json
import re
import textwrap
from collections.abc import Callable
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.games.hosted.launching import HOSTS
from evoarena.games.spec import Spec
from evoarena.players.recordings import header_of
from evoarena.players.search.tables import SLOTS

_ONLY_FOR = re.compile(r" +(?://|#) (search|policy)$")
_SHARED: dict[str, Callable[[], str]] = {
    ".js": lambda: _text(HOSTS / "dice.mjs").replace("export class", "class"),
    ".cs": lambda: _text(HOSTS / "adapter.cs"),
    ".gd": lambda: "class Dice:\n" + textwrap.indent(_text(HOSTS / "dice.gd"), "\t"),
    ".py": lambda: "from typing import Any\n\n\nclass" + _text(HOSTS / "adapter.py").partition("\nclass")[2] + "\n",
}


def _text(path: Path) -> str:
    return path.read_text("utf-8")


def by_hand(agent: Agent, spec: Spec | None, suffix: str, *, has_search: bool, has_roles: bool) -> list[str]:
    """The lines for the language whose files have that suffix. Without a `spec`, there is no Opponent."""
    names = ["rules"] * has_search + ["opponent"] * (spec is not None and suffix in _SHARED)
    texts = [_text(Path(__file__).with_name(f"{name}{suffix}{'.txt' * (suffix == '.py')}")) for name in names]
    text = "\n".join([_SHARED[suffix](), *texts] if texts and suffix in _SHARED else texts)
    text = text.replace("[SLOTS]", f"[{SLOTS + 1}]").replace("[OPTIONS]", f"[{len(agent.actions)}]")
    text = text.replace("(ROLE)", "(role)" if has_roles else "()")
    unwanted = "policy" if has_search else "search"
    return [_ONLY_FOR.sub("", line) for line in text.splitlines() if _ONLY_FOR.findall(line) != [unwanted]]


def opponent_constants(spec: Spec, roles: tuple[str, ...]) -> dict[str, list[str]]:
    """What the classes Opponent and Recorder read from the class Agent. A seat without a network has the role ""."""
    seat_roles = [role if role in roles else "" for role in spec.roles] if roles else ["any"] * spec.players
    return {"SEAT_ROLES": seat_roles, "RECORDING_HEADER": [json.dumps(header_of(spec))]}
