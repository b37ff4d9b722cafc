"""What a host says of its game when it starts, and the spec that follows from that."""

import difflib
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from evoarena.brains.controls import Choice, Control
from evoarena.errors import InputError
from evoarena.games.hosted.protocol import VERSION
from evoarena.games.senses import Entities, Grid, Sense, flattened, numbered_groups
from evoarena.games.spec import Spec

Spelling = Callable[[str, bool], str]
"""Gives a runtime's spelling of a name such as `max_steps`. The second argument says whether it names a function."""

_NEEDED = "reset", "sense", "act"
_OPTIONAL = "legal", "acting", "winner", "redeal", "copy", "draw", "click"
_SENSE_FORMS = "a name, {grid, rows, columns, kinds or planes} or {entities, most, fields}"
_ACTION_FORMS = "a name, {name, options} or {name, low, high}"


class Facts(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    name: str
    max_steps: int
    senses: list[Any]
    actions: list[Any]
    players: int = 1
    decisions_per_second: float = 1.0
    teams: list[int] = []
    roles: list[str] = []
    groups: dict[str, list[str]] = {}
    perfect_information: bool = False


class Description(BaseModel):
    """A host's first reply. `members` names the adapter's members in its own spelling, and `files` are its sources."""

    protocol: int
    facts: dict[str, Any]
    members: list[str]
    scripted: list[str] = []
    files: list[str] = []
    notices: list[str] = []
    has_physics: bool = False
    drops_writes: bool = False  # whether the language silently ignores a write beyond the end of an array

    def has(self, function: str, spelling: Spelling) -> bool:
        return spelling(function, True) in self.members

    def spec(self, spelling: Spelling) -> Spec:
        """Build the game's spec. Raises InputError, in the runtime's spelling, if a member is missing or malformed."""
        if self.protocol != VERSION:
            raise InputError(f"its host speaks version {self.protocol} of the protocol, and evoarena {VERSION}")
        for function in _NEEDED:
            if not self.has(function, spelling):
                raise InputError(f"the game has no function `{spelling(function, True)}`")
        facts = self._checked_facts(spelling)
        senses, structures = flattened([_sense(entry) for entry in facts.senses])
        actions = [_action(entry) for entry in facts.actions]
        return Spec(
            **facts.model_dump(include={"name", "max_steps", "players", "decisions_per_second", "perfect_information"}),
            senses=senses,
            structures=structures,
            actions=tuple(control for control, _ in actions),
            ranges=tuple(bounds for _, bounds in actions),
            scripted=tuple(self.scripted),
            groups=numbered_groups(facts.groups, senses),
            teams=tuple(facts.teams),
            roles=tuple(facts.roles),
            has_acting=self.has("acting", spelling),
            has_winner=self.has("winner", spelling),
            has_redeal=self.has("redeal", spelling),
            has_click=self.has("click", spelling),
        )

    def _checked_facts(self, spelling: Spelling) -> Facts:
        try:
            return Facts.model_validate({name: value for name, value in self.facts.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            field = next(name for name in Facts.model_fields if to_camel(name) == fault["loc"][0])
            if fault["type"] == "missing":
                raise InputError(f"the game has no `{spelling(field, False)}`") from None
            raise InputError(f"`{spelling(field, False)}` is {fault['input']!r:.60}: {fault['msg'].lower()}") from None

    def misspellings(self, spelling: Spelling) -> Iterator[str]:
        """Yield a notice for each member whose name is close to that of an optional member which the game lacks."""
        known = [*(spelling(name, False) for name in Facts.model_fields), *(spelling(name, True) for name in _OPTIONAL)]
        lacking = {_plain(name): name for name in known if name not in self.members}
        for member in self.members:
            for alike in difflib.get_close_matches(_plain(member), lacking, n=1, cutoff=0.93):
                yield f"The game's `{member}` is ignored; did you mean `{lacking[alike]}`?"


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _sense(entry: Any) -> Sense:
    match entry:
        case str():
            return entry
        case {"grid": str(name), "rows": rows, "columns": columns, **rest} if rest.keys() <= {"kinds", "planes"}:
            return Grid(name, rows, columns, entry.get("kinds"), entry.get("planes"))
        case {"entities": str(name), "most": most, "fields": fields, **rest} if not rest:
            return Entities(name, most, fields)
    raise InputError(f"a sense is {_SENSE_FORMS}, not {entry!r:.100}")


def _action(entry: Any) -> tuple[Control, tuple[float, float]]:
    match entry:
        case str():
            return entry, (-1.0, 1.0)
        case {"name": str(name), "options": options, **rest} if not rest:
            return Choice(name, options), (-1.0, 1.0)
        case {"name": str(name), "low": int() | float() as low, "high": int() | float() as high} if low < high:
            return name, (float(low), float(high))
    raise InputError(f"an action is {_ACTION_FORMS}, not {entry!r:.100}")
