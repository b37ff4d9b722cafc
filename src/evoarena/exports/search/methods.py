"""The search's kernels as methods of portable code, so that exports have the very source that we compile.

A kernel's first parameter, `search`, becomes `self`. The numbers that its module names are written out.
"""

import ast
import inspect
from collections.abc import Mapping
from types import ModuleType

from evoarena.players.search import evaluating, moving, thinking, tree

_MODULES = thinking, tree, moving, evaluating
_PUBLIC = "advance", "conclude"


def _member(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name("self"), name)


class _AsMethods(ast.NodeTransformer):
    def __init__(self, module: ModuleType, replacements: Mapping[str, ast.expr]) -> None:
        self._module = module
        self._replacements = replacements

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        node.name = self._method(node.name)
        node.decorator_list = []
        node.args.args[0] = ast.arg("self")
        self.generic_visit(node)
        return node

    def _method(self, function: str) -> str:
        return function if function in _PUBLIC else f"_{function.lstrip('_')}"

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name(function), [ast.Name("search"), *arguments]):
                node = ast.Call(_member(self._method(function)), arguments, [])
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        is_field = isinstance(node.value, ast.Name) and node.value.id == "search"
        return self._replacements.get(node.attr, _member(f"_{node.attr}")) if is_field else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.parse(repr(getattr(self._module, node.id)), mode="eval").body if node.id.isupper() else node


def search_methods(replacements: Mapping[str, str]) -> str:
    """`replacements` has an expression for some fields of `Search`. Any other field `x` becomes `self._x`."""
    parsed = {name: ast.parse(text, mode="eval").body for name, text in replacements.items()}
    functions = [
        _AsMethods(module, parsed).visit(node)
        for module in _MODULES
        for node in ast.parse(inspect.getsource(module)).body
        if isinstance(node, ast.FunctionDef)
    ]
    return "\n\n".join(map(ast.unparse, functions))
