"""Default keys for a game's actions, chosen by the words in their names, or else by their order."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evoarena.brains.controls import Choice, Control

_ACROSS = [("arrowleft", "arrowright"), ("a", "d")]
_UPWARD = [("arrowdown", "arrowup"), ("s", "w")]
_PAIRS = [_ACROSS[0], _UPWARD[0], _ACROSS[1], _UPWARD[1], ("q", "e"), ("z", "x"), ("j", "l"), ("k", "i"), ("c", "v")]
_LETTERS = {"arrowleft": "a", "arrowright": "d", "arrowup": "w", "arrowdown": "s"}
_DIGITS = "1234567890"
_ARROWS = "arrowup", "arrowleft", "arrowdown", "arrowright"
_PADS = ["wasd", _ARROWS, "ijkl", "gvbn"]  # for several people, in place of the arrows
_SPARE = "qezxc12345fuy67890,/;'"  # keys that the page itself does not use

_ACROSS_WORDS = {"x", "dx", "steer", "steering", "turn", "rotate", "yaw", "sidestep", "strafe", "horizontal", "right"}
_DOWNWARD_WORDS = {"y", "dy", "down"}  # as on the canvas, where y grows downward
_UPWARD_WORDS = {"throttle", "thrust", "gas", "accelerate", "forward", "charge", "jump", "vertical", "up"}
_ARROW_WORDS = {
    "arrowleft": {"left", "west"},
    "arrowright": {"right", "east"},
    "arrowup": {"up", "north", "forward", "ahead", "straight", "jump", "flap", "thrust"},
    "arrowdown": {"down", "south", "back", "backward", "reverse", "brake", "duck"},
}
_RESTING_WORDS = {"straight", "ahead", "none", "nothing", "noop", "no", "off", "stay", "still", "wait", "idle", "coast"}


@dataclass
class Keys:
    """The keys of one action.

    `keys` has a list for each option of a choice, or for a continuous action's −1 and 1. `rest` is the option that a
    choice takes while no key is down.
    """

    keys: list[list[str]]
    rest: int | None = None


def default_keys(actions: Sequence[Control]) -> list[Keys]:
    """The keys of each action, as `KeyboardEvent.key` in lower case. No key has two jobs, so an action may get none."""
    layout = [Keys([[] for _ in (range(2) if isinstance(a, str) else a.options)]) for a in actions]
    taken = set[str]()

    def give(slots: Sequence[list[str]], candidates: Iterable[Sequence[str]]) -> None:
        keys = next((keys for keys in candidates if taken.isdisjoint(keys)), ())
        taken.update(keys)
        for slot, key in zip(slots, keys, strict=False):
            slot.append(key)

    for action, own in zip(actions, layout, strict=True):
        if isinstance(action, str):
            give(own.keys, _pairs_meant_by(_words(action)))
            continue
        own.rest = _resting_option(action)
        for option, slot in zip(action.options, own.keys, strict=True):
            arrows = [arrow for arrow, words in _ARROW_WORDS.items() if words & _words(option)]
            give([slot], [arrows, [_LETTERS[arrows[0]]]] if len(arrows) == 1 else [])
            give([slot], [option] if len(option) == 1 and option in _DIGITS else [])
    for action, own in zip(actions, layout, strict=True):
        if not any(own.keys) and (len(own.keys) == 2 or (len(own.keys) == 3 and _is_numbered(action))):
            give([own.keys[0], own.keys[-1]], _PAIRS)
        for slot in [] if isinstance(action, str) else own.keys:
            give([slot], [] if set(slot) & set(_DIGITS) else _DIGITS)
    if taken.isdisjoint(_LETTERS.values()):
        for slot in (slot for own in layout for slot in own.keys):
            slot[1:1] = [_LETTERS[key] for key in slot if key in _LETTERS]
    return layout


def separate_keys(layout: Sequence[Keys], people: int) -> list[list[list[list[str]]]]:
    """Keys for people who play at once, by person, action and option. When all keys are taken, a list stays empty.

    The first four people each get one of `_PADS` in place of the arrows. A choice's `rest` option gets no key.
    """
    uses_arrows = any(slot and slot[0] in _ARROWS for own in layout for slot in own.keys)
    pads = _PADS[:people] if uses_arrows else []
    spare = iter([*_SPARE, *(key for pad in _PADS[len(pads) :] for key in pad)])

    def keys_for(person: int, slot: list[str]) -> list[str]:
        if slot[0] in _ARROWS and person < len(pads):
            return [pads[person][_ARROWS.index(slot[0])]]
        return list(itertools.islice(spare, 1))

    def keys_of_action(person: int, own: Keys) -> list[list[str]]:
        return [keys_for(person, slot) if slot and option != own.rest else [] for option, slot in enumerate(own.keys)]

    return [[keys_of_action(person, own) for own in layout] for person in range(people)]


def _pairs_meant_by(words: set[str]) -> list[tuple[str, str]]:
    """The keys for −1 and 1 that suit a continuous action with these words in its name, the best first."""
    if words & _DOWNWARD_WORDS and "up" not in words:
        return [(up, down) for down, up in _UPWARD]
    if "x" in words:
        return _ACROSS
    return _UPWARD if words & _UPWARD_WORDS else _ACROSS if words & _ACROSS_WORDS else []


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.lower()))


def _is_numbered(action: Control) -> bool:
    return isinstance(action, Choice) and all(option[-1:].isdigit() for option in action.options)


def _resting_option(choice: Choice) -> int | None:
    """The option to take while no key is down, if any. Three numbered options usually mean left, nothing and right."""
    named = (index for index, option in enumerate(choice.options) if _words(option) & _RESTING_WORDS)
    return next(named, 1 if len(choice.options) == 3 and _is_numbered(choice) else None)
