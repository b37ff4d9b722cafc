"""Why a game cannot be compiled, in plain words: the cause, the cure and the user's line."""

import difflib
import re
import traceback
from collections.abc import Iterable, Sequence
from types import FunctionType

from numba.core import ir
from numba.core.errors import NumbaError

from evoarena.games.compiled.places import Place, place_of, places_in, shown
from evoarena.games.compiled.references import Missing, instructions_of, scope_of, values_loaded
from evoarena.games.compiled.state import StateLayout

_CONSTANT = "compiled code cannot change a global. Keep what changes in a field of the state"
_FORMAT = 'compiled code cannot format numbers. Give print the values, as in print("x =", round(x, 2))'
_INSTRUCTIONS = {
    "STORE_GLOBAL": _CONSTANT,
    "FORMAT_VALUE": _FORMAT,
    "FORMAT_SIMPLE": _FORMAT,
    "FORMAT_WITH_SPEC": _FORMAT,
    "IMPORT_NAME": "compiled code cannot import. Move the import to the top of the file",
    "YIELD_VALUE": "a generator cannot be compiled. Write a loop, or put [ ] around the expression",
    "UNPACK_EX": "unpacking with * cannot be compiled. Use a slice",
    "CHECK_EXC_MATCH": "compiled code cannot tell exceptions apart. Test with `if` beforehand",
    "BEFORE_WITH": "compiled code has no `with`, and no files. Read data at the top of the file, into an array",
    "LOAD_BUILD_CLASS": "a class cannot be compiled. Use tuples or arrays",
}
"""The advice for a line that cannot be compiled, by a bytecode instruction on that line."""

_COMPLAINTS = {
    r"\b(setitem|i[a-z]+)\((readonly array|\w*Tuple)|Cannot modify readonly": _CONSTANT,
    r"'(append|extend|pop|insert|remove|clear|add|sort|fill)' of type (readonly array|\w*Tuple)": _CONSTANT,
    r"'(index|count)' of type readonly array": "a global list of numbers is compiled as an array. Make it a tuple",
    r"mod\(Literal\[str|mod\(unicode|Unknown attribute 'format'": _FORMAT,
    r"getitem\(Tuple|getiter.*\(Tuple|literal list": (
        "the items of a tuple or list need one type if it is looped over or indexed by a variable. Write 0.0 for 0"
    ),
    r"[gs]etitem\((array|list|\w+ ?array|UniTuple)\([^)]*\)+[^,]*, (\w*Tuple\([^)]*)?float\d+": (
        "an index is a whole number: use int(...)"
    ),
    "array field is given": "an array field keeps the shape of its default. To fill it, write state.name[:] = value",
    r"Can't unify return type": "a function must return the same types on every path",
    r"Cannot unify": "a variable must keep one type. Use another name for the other value",
    r"list\(undefined\)": "the type of an empty list is unknown. Use an array and a count",
}
"""The advice for a complaint of Numba's, by a pattern that matches the complaint."""

_REWORDINGS = {
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'.*": r"compiled code has no \2.\1",
    r"Unknown attribute '(\w+)' of type (.*)": r"compiled code has no .\1 for \2",
    r"No implementation of function .*>>> (npy_|array_)?(.*)": r"compiled code has no \2",
    r"Use of unsupported NumPy function '([\w.]+)'.*": r"compiled code has no \1",
    r"Cannot bind .* to signature '(.*)' due to \"TypeError: (.*)\"": r"TypeError: a call does not fit \1: \2",
    r"Type of variable .* cannot be determined.*": "the type of a value is unknown",
    r"Literal\[(\w+)\]\([^)]*\)": r"\1",
    r"type\(CPUDispatcher\(<.*?0x\w+>\)\)": "function",
    r"<iv=[^>]*>|^UnsupportedBytecodeError: |\.* Raised from .*": "",
    r"(?:unaligned |readonly |nested)*array\((\w+), (?:\([^)]*\)|[^)]*)\)": r"array of \1",
}
"""Patterns in Numba's complaints, and the plainer words that replace them."""

_GENERAL = "Keep to numbers, tuples, arrays, math and the common NumPy functions"


def python_error(error: BaseException, functions: Sequence[FunctionType], layout: StateLayout) -> str:
    """Describe an error that the interpreter raised, with its line, and with a guess if a name is misspelt."""
    place = place_of(error, functions)
    name = getattr(error, "name", None)
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, NameError) and name:
        text += _guess(name, _names_at(place, functions))
    elif isinstance(error, AttributeError) and name and type(error.obj).__name__ == layout.declaration.__name__:
        text = _no_field(name, layout)
    elif isinstance(error, AttributeError) and name:
        text += _guess(name, dir(error.obj))
    elif isinstance(error, IndexError | TypeError) and re.search("only integers|must be integers", text):
        text = f"{text.partition(', slices')[0]} can index: use int(...)"
    return text + shown(place)


def numba_error(error: Exception, function: FunctionType, layout: StateLayout) -> str:
    """Describe an error of Numba's, with its line. `function` is the user's innermost function that failed."""
    steps = list(zip(instructions_of(function), places_in(function), strict=True))
    for value, place in zip(values_loaded(function), places_in(function), strict=True):
        if isinstance(value, Missing) and (module := value.module):
            guess = _guess(value.name, dir(module))
            return f"AttributeError: module '{module.__name__}' has no attribute '{value.name}'{guess}{shown(place)}"
        if isinstance(value, Missing):
            guess = _guess(value.name, _names_at(place, [function]))
            return f"NameError: name '{value.name}' is not defined{guess}{shown(place)}"
    place = _place(error, function)
    if isinstance(error, KeyError) and (uses := [at for step, at in steps if (step.argval,) == error.args]):
        return _no_field(error.args[0], layout) + shown(place if place in uses else uses[0])
    complaint = _complaint(error)
    cures = (_INSTRUCTIONS.get(step.opname) for step, at in steps if at == place)
    reason = (
        _unknown_global(complaint, function)
        or next((cure for pattern, cure in _COMPLAINTS.items() if re.search(pattern, complaint)), None)
        or next(filter(None, cures), None)
        or f"{_plainly(complaint)}. {_GENERAL}"
    )
    return f"{reason}.{shown(place)}"


def _guess(name: str, known: Iterable[str]) -> str:
    return "".join(f". Did you mean '{close}'?" for close in difflib.get_close_matches(name, list(known), 1))


def _names_at(place: Place | None, functions: Sequence[FunctionType]) -> list[str]:
    around = [function for function in functions if place in places_in(function)]
    return [name for function in around for name in (*function.__code__.co_varnames, *function.__globals__)]


def _no_field(name: str, layout: StateLayout) -> str:
    member = getattr(layout.declaration, name, None)
    if callable(member) or isinstance(member, property):
        return f"methods and properties of the state cannot be compiled. Make it a function, {name}(state)."
    if member is not None:
        return f"the state has no field '{name}', since only annotated names are fields. Annotate it, or use a global."
    guess = _guess(name, layout.dtype.names or ()) or f". Declare it in the class, as in `{name}: float = 0.0`."
    return f"the state has no field '{name}' (AttributeError){guess}"


def _place(error: Exception, function: FunctionType) -> Place:
    """Find the line at fault: from the error, or from the step that Numba was at, or else the function's first line."""
    places = places_in(function)
    file = function.__code__.co_filename
    frames = [frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__)]
    holders = [error, *(names.get(name) for names in reversed(frames) for name in ("inst", "self"))]
    spots = [getattr(holder, "__dict__", {}).get("loc") for holder in holders]
    lines = [spot.line for spot in spots if isinstance(spot, ir.Loc) and spot.filename == file]
    lines = [line for line in lines if line != places[0].line]
    lines += map(int, re.findall(r"(?:\bline | \()(\d+)", str(error)))
    unsupported = [
        at.line for step, at in zip(instructions_of(function), places, strict=True) if step.opname in _INSTRUCTIONS
    ]
    return next((Place(file, line) for line in (*lines, *unsupported) if Place(file, line) in places), places[0])


def _complaint(error: Exception) -> str:
    """Give the first sentence of Numba's long message, or the complaint of one of our overloads if it has one."""
    text = re.sub(r"\x1b\[[\d;]*m|Failed in nopython mode pipeline.*\n|- Resolution failure for .*", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    first = " ".join(lines[:2] if lines[0].endswith(":") else lines[:1])
    first = re.sub(r"Record\(.*?;\d+;(True|False)\)", "State", first)
    ours = "".join(re.findall("an array field is given", text)[:1])
    return ours or (first if isinstance(error, NumbaError) else f"{type(error).__name__}: {first}".removesuffix(": "))


def _unknown_global(complaint: str, function: FunctionType) -> str | None:
    if not (found := re.search(r"Untyped global name '(\w+)'", complaint)):
        return None
    name = found[1]
    value = scope_of(function).get(name)
    if isinstance(value, dict):
        return f"the global dict {name} cannot be compiled. Use a tuple or an array in its place"
    if isinstance(value, type):
        return f"the class {name} cannot be compiled. Use globals for constants, and a NamedTuple or arrays for data"
    if callable(value):
        return f"the function {name} cannot be compiled. {_GENERAL}"
    return f"the global {name}, a {type(value).__name__}, cannot be compiled. Use numbers, a NamedTuple or arrays"


def _plainly(complaint: str) -> str:
    for pattern, words in _REWORDINGS.items():
        complaint = re.sub(pattern, words, complaint)
    return f"{complaint.rstrip('.'):.300}"
