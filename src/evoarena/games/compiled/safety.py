"""Compiling a user's functions so that none can write out of bounds, or loop for ever."""

import contextlib
from collections.abc import Iterator
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core import compiler, compiler_machinery, ir, ir_utils, untyped_passes
from numba.core.compiler_lock import global_compiler_lock

from evoarena.games.compiled.references import explicit_signatures, globals_of, helper_of, is_users_module, names_in
from evoarena.games.compiled.sines import STAND_INS

MAX_ROUNDS = 30_000_000
"""Of all loops together, in one call of one function."""
_ENDLESS = f"a loop went round {MAX_ROUNDS:,} times in one call, and may never end"


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _counted(rounds: int) -> int:
    if rounds >= MAX_ROUNDS:
        raise RuntimeError(_ENDLESS)
    return rounds + 1


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _CountRounds(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Puts `rounds = _counted(rounds)` before every jump backwards, of which any loop has one."""

    _name = "evoarena_count_rounds"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        first = blocks[min(blocks)]
        rounds, place = first.scope.redefine("loop_rounds", first.loc), first.loc
        turning = [
            block for label, block in blocks.items() if any(to <= label for to in block.terminator.get_targets())
        ]
        for block in turning:
            counter = first.scope.make_temp(place)
            block.insert_before_terminator(ir.Assign(ir.Global("_counted", _counted, place), counter, place))
            block.insert_before_terminator(ir.Assign(ir.Expr.call(counter, [rounds], (), place), rounds, place))
        if turning:
            first.body.insert(state.func_ir.arg_count, ir.Assign(ir.Const(0, place), rounds, place))
            state.func_ir._definitions = ir_utils.build_definitions(blocks)
        return bool(turning)


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UseOwnSines(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "evoarena_use_own_sines"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code, is_changed = state.func_ir, False
        code._definitions = ir_utils.build_definitions(code.blocks)
        for block in code.blocks.values():
            for step in [step for step in block.find_insts(ir.Assign) if getattr(step.value, "op", "") == "call"]:
                name, module = ir_utils.guard(ir_utils.find_callname, code, step.value) or (None, None)
                if isinstance(module, str) and (module, name) in STAND_INS and len(step.value.args) == 1:
                    step.value.func, is_changed = block.scope.make_temp(step.loc), True
                    found = ir.Assign(
                        ir.Global(name, STAND_INS[module, str(name)], step.loc), step.value.func, step.loc
                    )
                    block.body.insert(next(n for n, other in enumerate(block.body) if other is step), found)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return is_changed


class _GuardedCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_CountRounds, untyped_passes.InlineInlinables)
        pipeline.add_pass_after(_UseOwnSines, _CountRounds)
        pipeline.finalize()
        return [pipeline]


@contextlib.contextmanager
def checking_bounds() -> Iterator[None]:
    """Also in the parts of NumPy that Numba compiles on the way."""
    with global_compiler_lock:
        theirs, numba.config.BOUNDSCHECK = numba.config.BOUNDSCHECK, 1
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK = theirs


class GuardedCopies:
    """Copies of users' functions that call copies of their helpers, so that all are compiled with the guards.

    `mark` is added to their names: code from the disk cache is linked by name, and must not meet another game's.
    """

    def __init__(self, mark: str) -> None:
        self._mark, self._copies = mark, dict[Any, Any]()

    def of(self, value: Any, names: tuple[str, ...] = (), *, is_inlined: bool = False) -> Any:
        if is_users_module(value):
            return self._module(value, names)
        if (function := helper_of(value)) is None:
            return value
        if function not in self._copies:
            self._copy(function, value, is_inlined)
        return self._copies[function]

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        if (module, names) not in self._copies:
            copy = self._copies[module, names] = ModuleType(module.__name__)
            vars(copy).update({name: self.of(vars(module)[name], names) for name in names if name in vars(module)})
        found: ModuleType = self._copies[module, names]
        return found

    def _copy(self, function: FunctionType, marked: Any, is_inlined: bool) -> None:
        names, cells = tuple(names_in(function)), tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, {"__name__": __name__}, function.__name__, function.__defaults__, cells)
        copy.__qualname__ = f"{function.__name__}_{self._mark}_{len(self._copies)}"
        compiled = self._copies[function] = numba.njit(
            nogil=True,
            boundscheck=True,
            error_model="numpy",
            fastmath=getattr(marked, "targetoptions", {}).get("fastmath", False),
            locals=getattr(marked, "locals", {}),
            forceinline=is_inlined,
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
            pipeline_class=_GuardedCompiler,
        )(copy)
        copy.__globals__.update({name: self.of(value, names) for name, value in globals_of(function).items()})
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.of(original.cell_contents, names)
        if signatures := explicit_signatures(marked):
            for signature in signatures:
                compiled.compile(signature)
            compiled.disable_compile()
