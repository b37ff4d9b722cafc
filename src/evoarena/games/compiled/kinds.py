"""The kinds of function that a world has: what each is given, and what it returns."""

from typing import NamedTuple

from evoarena.games.spec import Spec


class Kind(NamedTuple):
    parameters: tuple[str, ...]  # after the state
    results: tuple[str, ...] = ()

    @property
    def usage(self) -> str:
        returns = f" that returns {', '.join(self.results)}" if self.results else ""
        return f"({', '.join(('state', *self.parameters))}){returns}"


_TOGETHER = {
    "reset": Kind(("dice",)),
    "sense": Kind(("player", "senses")),
    "legal": Kind(("player", "allowed")),
    "act": Kind(("actions", "rewards", "dice"), ("is_over",)),
    "acting": Kind(("player",), ("acts",)),
    "winner": Kind((), ("team",)),
    "redeal": Kind(("player", "dice")),
    "script": Kind(("player", "actions", "dice")),
}
_ALONE = _TOGETHER | {
    "sense": Kind(("senses",)),
    "legal": Kind(("allowed",)),
    "act": Kind(("actions", "dice"), ("reward", "is_over")),
}


def kind_of(function: str, spec: Spec) -> Kind:
    """Give a function's parameters and results. `function` is a kind, such as "act", or "script NAME"."""
    return (_ALONE if spec.players == 1 else _TOGETHER)[function.partition(" ")[0]]
