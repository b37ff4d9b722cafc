"""Translates portable code (see portable.py) to another language. Each language is a subclass of Translation."""

import ast
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

import numpy as np

from evoarena.exports.classes import ELEMENT_KINDS, Method, Parameter, PortableClass, kind_of

_WIDTH = 108
_OPERATORS: dict[type, tuple[str, int]] = {  # each operator's symbol and precedence
    **{ast.Or: ("or", 1), ast.And: ("and", 2)},
    **{ast.Eq: ("==", 3), ast.NotEq: ("!=", 3), ast.Is: ("==", 3), ast.IsNot: ("!=", 3)},
    **{ast.Lt: ("<", 3), ast.LtE: ("<=", 3), ast.Gt: (">", 3), ast.GtE: (">=", 3)},
    **{ast.Add: ("+", 4), ast.Sub: ("-", 4), ast.Mult: ("*", 5), ast.Div: ("/", 5), ast.Mod: ("%", 5)},
}
_TIGHTEST = 6


def camel(name: str) -> str:
    first, *rest = name.strip("_").split("_")
    return first + "".join(word.title() for word in rest)


def quoted(text: str) -> str:
    """A string literal with all unusual characters escaped, so that it is safe anywhere, even in an HTML page."""
    escaped = json.dumps(text)[1:-1]
    return '"' + "".join(f"\\u{ord(letter):04x}" if letter in "<\x7f" else letter for letter in escaped) + '"'


class Translation(ABC):
    """Translates classes one by one. `owner` and `method` are the class and the method being translated."""

    WORDS: ClassVar[Mapping[str, str]]
    """A pattern for each function, for `//`, `if else`, `and`, `or`, `not`, `new`, `True`, `False` and `None`.

    A language without exceptions keeps the message of `refuse` in a field, and has a pattern `clear error`.
    """

    INDENT, END, COMMENT = "    ", ";", "//"

    owner: PortableClass
    method: Method

    def __init__(self) -> None:
        self.classes: dict[str, PortableClass] = {}
        self._scopes: list[dict[str, str]] = []

    @abstractmethod
    def member(self, name: str) -> str:
        """How code inside the class `owner` refers to one of its fields, constants or methods."""

    @abstractmethod
    def declaration(self, name: str, kind: str) -> str: ...

    @abstractmethod
    def signature(self, method: Method) -> str: ...

    @abstractmethod
    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]: ...

    @abstractmethod
    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        """The lines of the whole class `owner`: its fields, with the translated methods and constants."""

    def local(self, name: str) -> str:
        return camel(name)

    def default(self, parameter: Parameter) -> str:
        """The parameter's default as it is written in a signature, or ""."""
        return f" = {self.expression(parameter.default)}" if parameter.default else ""

    def loop(self, name: str, start: str, stop: str) -> str:
        return f"for ({self.declaration(name, 'int')} = {start}; {name} < {stop}; {name}++)"

    def block(self, head: str, body: Iterable[str]) -> list[str]:
        return [f"{head} {{", *self.indented(body), "}"]

    def branch(self, word: str, condition: str) -> str:
        return f"{word.replace('elif', 'else if')} ({condition})"

    def stored(self, value: str, array: str) -> str:
        """The value, with any cast that it needs to be stored in an array of the kind `array`."""
        return value

    def number(self, value: float, kind: str) -> str:
        return str(np.float32(value)) if kind == "Floats" else repr(value)

    def text(self, value: str) -> str:
        return quoted(value)

    def function(self, name: str, arguments: list[ast.expr]) -> str:
        """A call of one of portable code's functions."""
        if name not in self.WORDS:
            raise SyntaxError(f"not portable: a call of {name} here")
        return self.WORDS[name].format(*map(self.expression, arguments))

    def call(self, receiver: ast.expr, method: str, arguments: list[ast.expr]) -> str:
        callee = self.member(method)
        if ast.unparse(receiver) != "self":
            callee = f"{self.expression(receiver)}.{callee.split('.')[-1]}"
        return f"{callee}({', '.join(map(self.expression, arguments))})"

    def function_block(self, method: Method, body: list[str]) -> list[str]:
        return self.block(self.signature(method), body)

    def indented(self, lines: Iterable[str]) -> list[str]:
        return [self.INDENT + line if line else "" for line in lines]

    def listed(self, head: str, items: list[str], tail: str) -> list[str]:
        """The lines of a list literal, wrapped only between items."""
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

    def translate(self, classes: Iterable[PortableClass]) -> list[list[str]]:
        """The lines of each class."""
        self.classes = {each.name: each for each in classes}
        return [self._class(each) for each in self.classes.values() if not each.is_foreign]

    def _class(self, owner: PortableClass) -> list[str]:
        self.owner = owner
        methods = [self._method(each) for each in owner.methods.values()]
        constants = [self._constant(name) for name in owner.constants]
        return [*self.comment(owner.about), *self.assembled(methods, constants)]

    def _constant(self, name: str) -> list[str]:
        value = self.owner.constants[name]
        kind = self.owner.kind(name)
        if isinstance(value, int | float):
            return self.constant(name, kind, repr(float(value)))
        if not isinstance(value, np.ndarray):
            return self.constant(name, kind, [*map(self.text, value)])
        return self.constant(name, kind, [self.number(item, kind) for item in value.ravel().tolist()])

    def _method(self, method: Method) -> list[str]:
        self.method = method
        self._scopes = [{"self": self.owner.name} | {each.name: each.kind for each in method.parameters}]
        about = ast.get_docstring(method.node)
        body = self._suite(method.node.body[about is not None :])
        clears_error = method.can_refuse or (method.name == "__init__" and self.owner.can_refuse)
        if clears_error and "clear error" in self.WORDS:
            body.insert(0, self.WORDS["clear error"] + self.END)
        return [*self.comment(about), *self.function_block(method, body)]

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
                yield from (self.expression(value) + self.END).split("\n")
            case ast.Assign([target], value):
                yield self._assignment(target, "=", value, "float")
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                yield self._assignment(target, "=", value, kind_of(annotation))
            case ast.AugAssign(target, operator, value):
                yield self._assignment(target, f"{_OPERATORS[type(operator)][0]}=", value, "float")
            case ast.Return(ast.expr() as value):
                yield f"return {self.expression(value)}{self.END}"
            case ast.Return() | ast.Break() | ast.Continue():
                yield ast.unparse(node) + self.END
            case ast.If():
                yield from self._branches("if", node)
            case ast.While(test, body, []):
                yield from self.block(self.branch("while", self.expression(test)), self._suite(body))
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [*first, last]), body, []) if len(first) < 2:
                start = self.expression(first[0]) if first else "0"
                head = self.loop(self.local(name), start, self.expression(last, 4))
                yield from self.block(head, self._suite(body, **{name: "int"}))
            case _:
                raise not_portable(node)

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

    def declare(self, name: str, kind: str) -> str:
        """Note a new local variable, and give its name in the language."""
        self._scopes[-1][name] = kind
        return self.local(name)

    def kind(self, node: ast.expr) -> str:
        """The kind of an expression's value, or "" for a variable that is not declared."""
        match node:
            case ast.Constant(value):
                return type(value).__name__
            case ast.Name(name):
                return next((scope[name] for scope in reversed(self._scopes) if name in scope), "")
            case ast.Attribute(receiver, name):
                return self.classes[self.kind(receiver)].kind(name)
            case ast.Subscript(array):
                return ELEMENT_KINDS[self.kind(array)]
            case ast.Call(ast.Attribute(receiver, name)):
                return self.classes[self.kind(receiver)].methods[name].result
            case ast.Call(ast.Name("len" | "floor")):
                return "int"
            case ast.Call(ast.Name("abs" | "min" | "max"), operands):
                return self._common_kind(*operands)
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                return self._common_kind(left, right)
            case ast.UnaryOp(ast.USub(), operand):
                return self.kind(operand)
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp() | ast.Call(ast.Name("is_finite")):
                return "bool"
        return "float"

    def _common_kind(self, *operands: ast.expr) -> str:
        return "int" if all(self.kind(operand) == "int" for operand in operands) else "float"

    def _assignment(self, target: ast.expr, operator: str, value: ast.expr, kind: str) -> str:
        left, right = self.expression(target), self.expression(value)
        if isinstance(target, ast.Subscript):
            right = self.stored(right, self.kind(target.value))
        elif isinstance(target, ast.Name) and not self.kind(target):
            left = self.declaration(self.declare(target.id, kind), kind)
        return f"{left} {operator} {right}{self.END}"

    def expression(self, node: ast.expr, least: int = 0) -> str:
        """The translated expression, in brackets if its precedence is below `least`."""
        text, binding = self._expression(node)
        return f"({text})" if binding < least else text

    def _expression(self, node: ast.expr) -> tuple[str, int]:
        said = self.expression
        words = self.WORDS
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
            case ast.UnaryOp(ast.Not(), operand):
                return words["not"].format(said(operand, _TIGHTEST)), _TIGHTEST
            case ast.BinOp(left, ast.Div(), right) if self._common_kind(left, right) == "int":
                raise not_portable(node)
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
            case ast.Call(ast.Name(name), arguments) if name in self.classes:
                return words["new"].format(name, ", ".join(map(said, arguments))), _TIGHTEST
            case ast.Call(ast.Name(name), arguments):
                return self.function(name, arguments), _TIGHTEST
            case ast.Call(ast.Attribute(receiver, name), arguments):
                return self.call(receiver, name, arguments), _TIGHTEST
        raise not_portable(node)


def not_portable(node: ast.AST) -> SyntaxError:
    return SyntaxError(f"not portable: {ast.unparse(node)}")


def spaced(parts: Iterable[list[str]]) -> list[str]:
    """Join the non-empty parts, with a blank line between them."""
    return [line for part in parts if part for line in ["", *part]][1:]


BRACES: Mapping[str, str] = {
    **{"and": "&&", "or": "||", "not": "!{0}", "True": "true", "False": "false", "None": "null"},
    **{"if else": "{0} ? {1} : {2}", "//": "{0} / {1}", "new": "new {0}({1})"},
}
"""The words that C and its descendants share."""
