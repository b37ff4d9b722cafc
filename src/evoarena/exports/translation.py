"""Saying portable code (see portable.py) in another language. A subclass has that language's words."""

import ast
import json
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from evoarena.exports.portable import Constant

_WIDTH = 108
_ARRAYS = {"f4": "Floats", "f8": "Doubles", "i8": "Ints"}
_OPERATORS: dict[type, tuple[str, int]] = {  # each with how tightly it binds
    **{ast.Or: ("or", 1), ast.And: ("and", 2)},
    **{ast.Eq: ("==", 3), ast.NotEq: ("!=", 3), ast.Is: ("==", 3), ast.IsNot: ("!=", 3)},
    **{ast.Lt: ("<", 3), ast.LtE: ("<=", 3), ast.Gt: (">", 3), ast.GtE: (">=", 3)},
    **{ast.Add: ("+", 4), ast.Sub: ("-", 4), ast.Mult: ("*", 5), ast.Div: ("/", 5), ast.Mod: ("%", 5)},
}
_TIGHTEST = 6


class Parameter(NamedTuple):
    name: str
    kind: str
    is_optional: bool  # None by default


class Method(NamedTuple):
    name: str
    parameters: list[Parameter]
    result: str


def camel(name: str) -> str:
    first, *rest = name.strip("_").split("_")
    return first + "".join(word.title() for word in rest)


def quoted(text: str) -> str:
    """With every letter but plain ones escaped, so that any name stays a mere string wherever the file is put."""
    escaped = json.dumps(text)[1:-1]
    return '"' + "".join(f"\\u{ord(letter):04x}" if letter in "<\x7f" else letter for letter in escaped) + '"'


class Translation(ABC):
    """A kind is a type's name as portable code annotates it."""

    WORDS: ClassVar[Mapping[str, str]]
    """A pattern for each function, for `//`, `if else`, `and`, `or`, `True`, `False` and `None`."""

    INDENT, END, COMMENT = "    ", ";", "//"

    def __init__(self) -> None:
        self.owner = ""
        self.fields: dict[str, ast.AnnAssign] = {}
        self._scopes: list[dict[str, str]] = []

    @abstractmethod
    def member(self, name: str) -> str:
        """How its own class refers to a field, a constant or a method."""

    @abstractmethod
    def declaration(self, name: str, kind: str) -> str: ...

    @abstractmethod
    def signature(self, method: Method) -> str: ...

    @abstractmethod
    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]: ...

    @abstractmethod
    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        """The class `owner`, with its `fields`."""

    def local(self, name: str) -> str:
        return camel(name)

    def loop(self, name: str, start: str, stop: str) -> str:
        return f"for ({self.declaration(name, 'int')} = {start}; {name} < {stop}; {name}++)"

    def block(self, head: str, body: Iterable[str]) -> list[str]:
        return [f"{head} {{", *self.indented(body), "}"]

    def branch(self, word: str, condition: str) -> str:
        return f"{word.replace('elif', 'else if')} ({condition})"

    def stored(self, value: str, array: str) -> str:
        """A value for an element of an array of that kind."""
        return value

    def number(self, value: float, kind: str) -> str:
        return str(np.float32(value)) if kind == "Floats" else repr(value)

    def text(self, value: str) -> str:
        return quoted(value)

    def call(self, owner: str, method: str, arguments: list[str]) -> str:
        callee = self.member(method) if owner == "self" else f"{self.local(owner)}.{self.member(method).split('.')[-1]}"
        return f"{callee}({', '.join(arguments)})"

    def indented(self, lines: Iterable[str]) -> list[str]:
        return [self.INDENT + line if line else "" for line in lines]

    def listed(self, head: str, items: list[str], tail: str) -> list[str]:
        """No item is broken, whatever spaces it holds."""
        rows = [""]
        for item in items:
            if rows[-1] and len(rows[-1]) + len(item) > _WIDTH:
                rows.append("")
            rows[-1] += f"{item}, "
        if len(head) + len(rows[0]) < _WIDTH and len(rows) == 1:
            return [head + rows[0].removesuffix(", ") + tail]
        return [head, *self.indented(row.rstrip() for row in rows), tail]

    def comment(self, text: str | None) -> list[str]:
        return [f"{self.COMMENT} {line}".rstrip() for line in (text or "").splitlines()]

    def translate(self, source: str, constants: Mapping[str, Constant]) -> list[str]:
        """The lines of one class. Its methods read the `constants` from `self`."""
        (node,) = ast.parse(textwrap.dedent(source)).body
        assert isinstance(node, ast.ClassDef)
        self.owner = node.name
        self.fields = {
            each.target.attr: each
            for each in ast.walk(node)
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Attribute)
        }
        methods = [self._method(each) for each in node.body if isinstance(each, ast.FunctionDef)]
        tables = [self._constant(name, value) for name, value in constants.items()]
        return [*self.comment(ast.get_docstring(node)), *self.assembled(methods, tables)]

    def _constant(self, name: str, value: Constant) -> list[str]:
        if isinstance(value, int | float):
            return self.constant(name, "float", repr(float(value)))
        if not isinstance(value, np.ndarray):
            return self.constant(name, "Names", [*map(self.text, value)])
        kind = _ARRAYS[value.dtype.str[1:]]
        return self.constant(name, kind, [self.number(item, kind) for item in value.ravel().tolist()])

    def _method(self, node: ast.FunctionDef) -> list[str]:
        given = node.args.args[1:]
        parameters = [
            Parameter(each.arg, kind_of(each.annotation), len(given) - index <= len(node.args.defaults))
            for index, each in enumerate(given)
        ]
        self._scopes = [{each.name: each.kind for each in parameters}]
        about = ast.get_docstring(node)
        body = self._suite(node.body[about is not None :])
        head = self.signature(Method(node.name, parameters, kind_of(node.returns)))
        return [*self.comment(about), *self.block(head, body)]

    def _suite(self, statements: list[ast.stmt], **declared: str) -> list[str]:
        self._scopes.append(declared)
        lines = [line for statement in statements for line in self.statement(statement)]
        self._scopes.pop()
        return lines

    def statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Expr(ast.Constant(str(text))):
                yield from self.comment(text)
            case ast.Expr(value):
                yield self.expression(value) + self.END
            case ast.Assign([target], value):
                yield self._assignment(target, "=", value, "float")
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                yield self._assignment(target, "=", value, kind_of(annotation))
            case ast.AugAssign(target, operator, value):
                yield self._assignment(target, f"{_OPERATORS[type(operator)][0]}=", value, "float")
            case ast.Return(ast.expr() as value):
                yield f"return {self.expression(value)}{self.END}"
            case ast.Break():
                yield f"break{self.END}"
            case ast.If():
                yield from self._branches("if", node)
            case ast.While(test, body):
                yield from self.block(self.branch("while", self.expression(test)), self._suite(body))
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [*first, last]), body):
                start = self.expression(first[0]) if first else "0"
                head = self.loop(self.local(name), start, self.expression(last, 4))
                yield from self.block(head, self._suite(body, **{name: "int"}))
            case _:
                raise SyntaxError(f"not portable: {ast.unparse(node)}")

    def _branches(self, word: str, node: ast.If) -> list[str]:
        lines = self.block(self.branch(word, self.expression(node.test)), self._suite(node.body))
        match node.orelse:
            case []:
                return lines
            case [ast.If() as following]:
                rest = self._branches("elif", following)
            case body:
                rest = self.block("else", self._suite(body))
        return [*lines[:-1], f"}} {rest[0]}", *rest[1:]] if lines[-1] == "}" else lines + rest

    def _kind(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Attribute):
            return kind_of(self.fields[node.attr].annotation)
        return next((scope[name] for scope in self._scopes if (name := ast.unparse(node)) in scope), None)

    def _assignment(self, target: ast.expr, operator: str, value: ast.expr, kind: str) -> str:
        left, right = self.expression(target), self.expression(value)
        if isinstance(target, ast.Subscript):
            right = self.stored(right, self._kind(target.value) or "")
        elif isinstance(target, ast.Name) and not self._kind(target):
            self._scopes[-1][target.id], left = kind, self.declaration(left, kind)
        return f"{left} {operator} {right}{self.END}"

    def expression(self, node: ast.expr, least: int = 0) -> str:
        """In brackets if it binds less tightly than `least`."""
        text, binding = self._expression(node)
        return f"({text})" if binding < least else text

    def _expression(self, node: ast.expr) -> tuple[str, int]:
        said, words = self.expression, self.WORDS
        match node:
            case ast.Constant(str(text)):
                return self.text(text), _TIGHTEST
            case ast.Constant(value):
                return words.get(repr(value), repr(value)), _TIGHTEST
            case ast.Name(name):
                return self.local(name), _TIGHTEST
            case ast.Attribute(ast.Name("self"), name):
                return self.member(name), _TIGHTEST
            case ast.Subscript(array, index):
                return f"{said(array)}[{said(index)}]", _TIGHTEST
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{said(operand, _TIGHTEST)}", _TIGHTEST
            case ast.BinOp(left, ast.FloorDiv(), right):
                return words["//"].format(said(left, 5), said(right, _TIGHTEST)), 5
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                symbol, binding = _OPERATORS[type(operator)]
                return f"{said(left, binding)} {symbol} {said(right, binding + 1)}", binding
            case ast.BoolOp(joint, values):
                symbol, binding = _OPERATORS[type(joint)]
                return f" {words[symbol]} ".join(said(value, 3) for value in values), binding
            case ast.IfExp(test, then, otherwise):
                return words["if else"].format(said(test, 1), said(then, 1), said(otherwise, 1)), 0
            case ast.Call(ast.Name(name), arguments) if name[0].isupper():
                return words["new"].format(name, ", ".join(map(said, arguments))), _TIGHTEST
            case ast.Call(ast.Name(name), arguments):
                return words[name].format(*map(said, arguments)), _TIGHTEST
            case ast.Call(ast.Attribute(ast.Name(owner), name), arguments):
                return self.call(owner, name, [*map(said, arguments)]), _TIGHTEST
        raise SyntaxError(f"not portable: {ast.unparse(node)}")


def kind_of(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation) if annotation else "None"


def spaced(parts: Iterable[list[str]]) -> list[str]:
    """With a blank line between those that have any lines."""
    return [line for part in parts if part for line in ["", *part]][1:]


BRACES: Mapping[str, str] = {
    **{"and": "&&", "or": "||", "True": "true", "False": "false", "None": "null"},
    **{"if else": "{0} ? {1} : {2}", "//": "{0} / {1}", "new": "new {0}({1})"},
}
"""The words that C and its descendants share."""
