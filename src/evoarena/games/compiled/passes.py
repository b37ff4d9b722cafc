"""Helpers for writing passes over Numba's intermediate code."""

from collections.abc import Callable
from typing import Any

from numba.core import compiler_machinery, ir, ir_utils


def rewriting(rewrite: Callable[[Any], None]) -> Any:
    """Makes a compiler pass of a function, which is given the compiler's state and edits its `func_ir`."""

    class Pass(compiler_machinery.FunctionPass):  # type: ignore[misc]
        _name = f"evoarena_{rewrite.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            rewrite(state)
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            return True

    return compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(Pass)


def position(block: Any, step: Any) -> int:
    """Give the index of a step in its block. `list.index` may find another step, since steps compare by value."""
    return next(index for index, other in enumerate(block.body) if other is step)


def assign_before(block: Any, step: Any, value: Any, target: Any = None) -> Any:
    """Inserts `target = value`, and gives the target, which by default is a new variable."""
    target = block.scope.make_temp(step.loc) if target is None else target
    block.body.insert(position(block, step), ir.Assign(value, target, step.loc))
    return target


def constant_before(block: Any, step: Any, value: Any) -> Any:
    """Inserts a new variable that holds a Python value, and gives the variable."""
    return assign_before(block, step, ir.Global(getattr(value, "__name__", "constant"), value, step.loc))


def call_before(block: Any, step: Any, function: Any, arguments: list[Any], target: Any = None) -> Any:
    """Inserts `target = function(*arguments)`, and gives the target."""
    call = ir.Expr.call(constant_before(block, step, function), arguments, (), step.loc)
    return assign_before(block, step, call, target)
