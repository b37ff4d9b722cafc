"""A class of portable code (see portable.py), parsed: its fields, methods and constants, and their kinds.

A kind is a type's name as portable code annotates it.
"""

import ast
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evoarena.exports.portable import Constant

ELEMENT_KINDS = {"Floats": "float", "Doubles": "float", "Ints": "int", "Flags": "bool", "Names": "str"}
_ARRAY_KINDS = {"f4": "Floats", "f8": "Doubles", "i8": "Ints"}


class Parameter(NamedTuple):
    name: str
    kind: str
    default: ast.expr | None  # the expression `None` or a number, if there is a default


class Method(NamedTuple):
    name: str
    parameters: list[Parameter]
    result: str
    node: ast.FunctionDef

    @property
    def can_refuse(self) -> bool:
        return any(isinstance(each, ast.Name) and each.id == "refuse" for each in ast.walk(self.node))


class PortableClass:
    """The one class in `source`. Its methods read the `constants` from `self`.

    A class that `is_foreign` is only declared here, and is written by hand in each language.
    """

    def __init__(
        self, source: str, constants: Mapping[str, Constant] | None = None, *, is_foreign: bool = False
    ) -> None:
        (node,) = ast.parse(textwrap.dedent(source)).body
        assert isinstance(node, ast.ClassDef)
        self.node = node
        self.name = node.name
        self.is_foreign = is_foreign
        self.about = ast.get_docstring(node)
        self.constants = constants or {}
        self.methods = {each.name: _method(each) for each in node.body if isinstance(each, ast.FunctionDef)}
        self.fields = {
            each.target.attr: each
            for each in ast.walk(node)
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Attribute)
        }
        self.can_refuse = any(method.can_refuse for method in self.methods.values())

    def kind(self, member: str) -> str:
        """The kind of a field or a constant."""
        if member in self.fields:
            return kind_of(self.fields[member].annotation)
        value = self.constants[member]
        if isinstance(value, np.ndarray):
            return _ARRAY_KINDS[value.dtype.str[1:]]
        return "float" if isinstance(value, int | float) else "Names"


def kind_of(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation) if annotation else "None"


def _method(node: ast.FunctionDef) -> Method:
    given = node.args.args[1:]
    defaults = [None] * (len(given) - len(node.args.defaults)) + node.args.defaults
    parameters = [
        Parameter(each.arg, kind_of(each.annotation), default) for each, default in zip(given, defaults, strict=True)
    ]
    return Method(node.name, parameters, kind_of(node.returns), node)
