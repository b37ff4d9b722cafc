"""A program as text, and as code: an array with a row of commands for each routine, and their count in column SIZE."""

import re

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.worlds.lightbot.settings import MAX_SLOTS, LightbotSettings

Code = NDArray[np.uint8]

ROUTINES = ("main", "f1", "f2")
MAIN, F1, F2 = range(3)
LETTERS = "FJXLR12"
FORWARD, JUMP, LIGHT, LEFT, RIGHT, CALL_1, CALL_2, EMPTY = range(8)
SIZE = MAX_SLOTS
TEXT_LIMIT = 10_000

_LABEL = re.compile(r"\b(MAIN|F1|F2)\s*:")


def blank_code(*leading: int) -> Code:
    return np.zeros((*leading, len(ROUTINES), SIZE + 1), np.uint8)


def alphabets(recursion: bool) -> tuple[int, int, int]:
    """How many kinds of command main, f1 and f2 may use. Without recursion, f1's sixth kind is CALL_2, not CALL_1."""
    return (7, 7, 7) if recursion else (7, 6, 5)


def routines_of(code: Code) -> list[str]:
    return ["".join(LETTERS[command] for command in row[: row[SIZE]] if command != EMPTY) for row in code]


def format_program(code: Code) -> str:
    return " | ".join(" ".join([f"{name}:", *body]) for name, body in zip(ROUTINES, routines_of(code), strict=True))


def length_of(code: Code) -> int:
    return sum(map(len, routines_of(code)))


def parse_program(text: str, rules: LightbotSettings) -> Code:
    """Read a program. Sections without labels are main, f1 and f2 in turn. Raises InputError, saying where."""
    if len(text) > TEXT_LIMIT:
        raise InputError(f"a program's text is at most {TEXT_LIMIT:,} characters")
    text = re.sub(r"#.*", "", text.removeprefix("\ufeff")).upper()
    unlabelled, *rest = _LABEL.split(text)
    parts = unlabelled.strip().rstrip("|").split("|") if re.search(r"\w", unlabelled) else []
    if len(parts) > len(ROUTINES):
        raise InputError(f"a program has at most three sections, and this has {len(parts)}")
    code = blank_code()
    seen = set()
    for name, body in [*zip(ROUTINES, parts, strict=False), *zip(map(str.lower, rest[::2]), rest[1::2], strict=True)]:
        if name in seen:
            raise InputError(f"{name} is given twice")
        seen.add(name)
        commands = _commands(name, body, rules)
        code[ROUTINES.index(name), : len(commands)] = commands
        code[ROUTINES.index(name), SIZE] = len(commands)
    if "main" not in seen:
        raise InputError("the program has no main; write it as 'main: F 1 X | f1: F F'")
    return code


def _commands(name: str, body: str, rules: LightbotSettings) -> list[int]:
    words = re.findall(r'[^\s,;"]+', body.strip(' \t\n\r,;|"'))
    letters = "".join(word[1] if word in ("F1", "F2") else word for word in words)
    barred = "" if rules.recursion else {"main": "", "f1": "1", "f2": "12"}[name]
    for slot, letter in enumerate(letters, 1):
        if letter not in LETTERS:
            raise InputError(f"{name}, slot {slot}: '{letter}' is no command; they are F, J, L, R, X, 1 and 2")
        if letter in barred:
            raise InputError(f"{name}, slot {slot}: {name} may not call f{letter} unless recursion is on")
    if len(letters) > (slots := rules.slots[ROUTINES.index(name)]):
        raise InputError(f"{name} has {len(letters)} commands, and only {slots} slots")
    return list(map(LETTERS.index, letters))
