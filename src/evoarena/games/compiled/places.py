"""Lines of a user's game: showing them in messages, and finding the one at which machine code raised an error.

Cached machine code outlives edits of comments, so it cannot hold line numbers. Instead, an error's traceback gets a
frame with the number of the function and the number of a bytecode instruction. The line is looked up from these two.
"""

import contextlib
import linecache
import traceback
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from numba.core import callconv, compiler_machinery, lowering, typed_passes

from evoarena.games.compiled.references import instructions_of

_FILE = "<machine code>"


class Place(NamedTuple):
    file: str
    line: int

    @property
    def text(self) -> str:
        linecache.checkcache(self.file)
        return linecache.getline(self.file, self.line).strip()


def shown(place: Place | None) -> str:
    """Give the file, number and text of a line, to append to a message. Gives "" for None."""
    return f"\n  {place.file}, line {place.line}: {place.text}".removesuffix(": ") if place else ""


def restore_files(functions: Sequence[object]) -> None:
    """Restore the file name of `functions`, and of all other functions in their modules.

    cloudpickle drops the file name from the code that it sends to a worker process.
    """
    given = [function for function in functions if isinstance(function, FunctionType)]
    others = [value for function in given for value in function.__globals__.values() if isinstance(value, FunctionType)]
    for function in [*given, *others]:
        if function.__code__.co_filename == "<dynamic-code>" and (file := function.__globals__.get("__file__")):
            function.__code__ = _in_file(function.__code__, file)


def _in_file(code: CodeType, file: str) -> CodeType:
    constants = tuple(_in_file(inner, file) if isinstance(inner, CodeType) else inner for inner in code.co_consts)
    return code.replace(co_filename=file, co_consts=constants)


def places_in(function: FunctionType) -> list[Place]:
    """Give the line of each instruction in `instructions_of(function)`."""
    code = function.__code__
    lines = (step.positions and step.positions.lineno for step in instructions_of(function))
    return [Place(code.co_filename, line or code.co_firstlineno) for line in lines]


def place_of(error: BaseException, functions: Sequence[FunctionType]) -> Place | None:
    """Give the innermost line of `functions` that an error came through, in machine code or in the interpreter."""
    known = {place for function in functions for place in places_in(function)}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_code.co_filename == _FILE:
            number, instruction = map(int, frame.f_code.co_name.split())
            return places_in(functions[number])[instruction]
        if (place := Place(frame.f_code.co_filename, line)) in known:
            return place
    return None


class _Mark(NamedTuple):
    """Imitates the parts of a Numba location that an exception carries."""

    name: str
    filename: str = _FILE
    line: int = 1

    def _raw_function_name(self) -> str:
        return self.name


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class MarkedLowering(typed_passes.NativeLowering):  # type: ignore[misc]
    """A lowering pass that notes the current bytecode instruction on the LLVM builder, for `marking_errors`."""

    _name = "evoarena_marked_lowering"

    def run_pass(self, state: Any) -> Any:
        places = reversed(list(enumerate(places_in(state.func_id.func))))
        marks = {place.line: _Mark(f"{state.function_number} {instruction}") for instruction, place in places}

        class Lower(lowering.Lower):  # type: ignore[misc]
            def lower_inst(self, step: Any) -> Any:
                self.builder.evoarena_mark = marks.get(step.loc.line)
                return super().lower_inst(step)

        self._lowering_class = Lower
        return super().run_pass(state)

    @property
    def lowering_class(self) -> Any:
        return self._lowering_class


@contextlib.contextmanager
def marking_errors() -> Iterator[None]:
    """Make the errors of code that is compiled meanwhile carry their instruction. Hold Numba's compiler lock."""
    theirs = callconv.CPUCallConv.set_static_user_exc

    def marked(self: Any, builder: Any, exc: Any, exc_args: Any = None, loc: Any = None, func_name: Any = None) -> None:
        theirs(self, builder, exc, exc_args, getattr(builder, "evoarena_mark", None) or loc, func_name)

    callconv.CPUCallConv.set_static_user_exc = marked
    try:
        yield
    finally:
        callconv.CPUCallConv.set_static_user_exc = theirs
