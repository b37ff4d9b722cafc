"""Compiling a user's functions so that none can write out of bounds, divide an integer by zero, or loop for ever."""

import contextlib
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import callconv, cgutils, compiler, ir, typed_passes, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from evoarena.games.compiled.copies import Copies
from evoarena.games.compiled.fields import copy_into_array_fields
from evoarena.games.compiled.passes import call_before, rewriting
from evoarena.games.compiled.places import MarkedLowering, marking_errors
from evoarena.games.compiled.references import Fingerprint, explicit_signatures, helper_of
from evoarena.games.compiled.state import StateLayout
from evoarena.games.compiled.substitutes import call_substitutes, frozen, unify_tables

MAX_ROUNDS = 30_000_000
"""The most iterations that all loops together may make in one call of one function."""
_ENDLESS_LOOP = f"a loop went round {MAX_ROUNDS:,} times in one call, and may never end"


@intrinsic  # type: ignore[untyped-decorator]
def _counted(_: Any, rounds: Any) -> Any:
    """Give `rounds` + 1, or raise if `rounds` has reached MAX_ROUNDS."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with cgutils.if_unlikely(builder, builder.icmp_signed(">=", values[0], cgutils.intp_t(MAX_ROUNDS))):
            context.call_conv.return_user_exc(builder, RuntimeError, (_ENDLESS_LOOP,))
        return builder.add(values[0], cgutils.intp_t(1), flags=["nsw"])

    return types.intp(types.intp), emit


@rewriting
def _count_rounds(state: Any) -> None:
    """Put `rounds = _counted(rounds)` before every backward jump. Every loop has such a jump."""
    blocks = state.func_ir.blocks
    first = blocks[min(blocks)]
    rounds = first.scope.redefine("loop_rounds", first.loc)
    turning = [block for label, block in blocks.items() if any(to <= label for to in block.terminator.get_targets())]
    for block in turning:
        call_before(block, block.terminator, _counted, [rounds], rounds)
    if turning:
        first.body.insert(state.func_ir.arg_count, ir.Assign(ir.Const(0, first.loc), rounds, first.loc))


class _IntegerErrors(callconv.NumpyErrorModel):  # type: ignore[misc]
    """An error model in which `//` and `%` of integers by zero raise.

    Floats give inf or NaN, since a test for zero would keep a rule from being vectorised.
    """

    def fp_zero_division(self, builder: Any, exc_args: Any = None, loc: Any = None) -> bool:
        if is_integer := bool(exc_args and exc_args[0].startswith("integer")):
            self.call_conv.return_user_exc(builder, ZeroDivisionError, exc_args, loc)
        return is_integer


callconv.error_models["evoarena"] = _IntegerErrors


@contextlib.contextmanager
def guarding() -> Iterator[None]:
    """Compile in this context, so that errors carry their line and Numba's NumPy functions check bounds too."""
    with global_compiler_lock, marking_errors():
        theirs, numba.config.BOUNDSCHECK = numba.config.BOUNDSCHECK, 1
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK = theirs


class GuardedCopies(Copies):
    """Copies of a user's functions that Numba compiles with this module's guards.

    `mark` is added to the copies' names, since cached code is linked by name and must not clash with another game's.
    `failures` has the error of each of the user's functions that could not be compiled, the innermost first.
    """

    def __init__(self, mark: str, layout: StateLayout, fingerprint: Fingerprint, rules: list[Any]) -> None:
        super().__init__()
        self._mark = mark
        self._layout = layout
        self._functions = fingerprint.functions
        self._inlined = [] if fingerprint.can_crash else [helper_of(rule) for rule in rules]
        self.failures: dict[FunctionType, Exception] = {}

    def _constant(self, value: Any) -> Any:
        return frozen(value)

    def _wrapped(self, copy: FunctionType, original: Any) -> Any:
        function = getattr(original, "py_func", original)
        copy.__qualname__ = f"{copy.__name__}_{self._mark}_{len(self._copies)}"
        return numba.njit(
            nogil=True,
            boundscheck=True,
            error_model="evoarena",
            fastmath=getattr(original, "targetoptions", {}).get("fastmath", False),
            locals=getattr(original, "locals", {}),
            forceinline=function in self._inlined,
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
            pipeline_class=self._compiler(function),
        )(copy)

    def _finish(self, wrapped: Any, original: Any) -> None:
        if signatures := explicit_signatures(original):
            for signature in signatures:
                wrapped.compile(signature)
            wrapped.disable_compile()

    def _compiler(self, function: FunctionType) -> type:
        layout = self._layout
        number = self._functions.index(function)
        failures = self.failures

        class Compiler(compiler.CompilerBase):  # type: ignore[misc]
            def define_pipelines(self) -> list[Any]:
                self.state.layout = layout
                self.state.function_number = number
                pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
                for ours in (_count_rounds, call_substitutes, unify_tables, copy_into_array_fields):
                    pipeline.add_pass_after(ours, untyped_passes.InlineInlinables)
                pipeline.passes = [
                    (MarkedLowering if step is typed_passes.NativeLowering else step, text)
                    for step, text in pipeline.passes
                ]
                pipeline.finalize()
                return [pipeline]

            def compile_extra(self, copy: FunctionType) -> Any:
                try:
                    result = super().compile_extra(copy)
                except Exception as error:
                    failures.setdefault(function, error)
                    raise
                failures.pop(function, None)  # Numba tries a call with several types
                return result

        return Compiler
