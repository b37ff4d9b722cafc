"""Turns kernels into methods of portable code, so that an export has the same source that Numba compiles.

Each kernel's first parameter is a record of tables, and becomes `self`. The module's constants are replaced by their
values.
"""

import ast
import inspect
from collections.abc import Collection, Iterable, Mapping
from types import ModuleType


def _member(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name("self"), name)


class _AsMethods(ast.NodeTransformer):
    def __init__(
        self, module: ModuleType, record: str, public: Collection[str], replacements: Mapping[str, str]
    ) -> None:
        self._module = module
        self._record = record
        self._public = public
        self._replacements = replacements

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        node.name = self._method(node.name)
        node.decorator_list = []
        node.args.args[0] = ast.arg("self")
        self.generic_visit(node)
        return node

    def _method(self, function: str) -> str:
        return function if function in self._public else f"_{function.lstrip('_')}"

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name(function), [ast.Name(first), *arguments]) if first == self._record:
                node = ast.Call(_member(self._method(function)), arguments, [])
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if not (isinstance(node.value, ast.Name) and node.value.id == self._record):
            return node
        return ast.parse(self._replacements.get(node.attr, f"self._{node.attr}"), mode="eval").body

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.parse(repr(getattr(self._module, node.id)), mode="eval").body if node.id.isupper() else node


def kernel_methods(
    modules: Iterable[ModuleType], record: str, public: Collection[str], replacements: Mapping[str, str]
) -> str:
    """The source of every function of the modules, whose first parameter is called `record`.

    Only the functions named in `public` are public methods. `replacements` has an expression for some of the record's
    fields, and any other field `x` becomes `self._x`.
    """
    functions = [
        _AsMethods(module, record, public, replacements).visit(node)
        for module in modules
        for node in ast.parse(inspect.getsource(module)).body
        if isinstance(node, ast.FunctionDef)
    ]
    return "\n\n".join(map(ast.unparse, functions))
