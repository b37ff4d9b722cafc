"""Portable code as C99 that allocates nothing and also compiles as C++.

A class becomes a struct that holds its arrays and objects, plus a function for each method. An array argument becomes
a pointer and a length.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from evoarena.exports.classes import ELEMENT_KINDS, Method, PortableClass, kind_of
from evoarena.exports.translation import BRACES, Translation, not_portable, spaced

_TYPES = {"float": "double ", "None": "void ", "bool": "int ", "int": "int ", "str": "const char *"}
_ELEMENTS = {"Floats": "float", "Doubles": "double", "Ints": "int", "Flags": "unsigned char", "Names": "char *const"}
_ALLOCATORS = ("floats", "doubles", "ints", "flags")
_PLAIN_LETTER = re.compile(rb"[\w .,:;=+'()\[\]-]")

_IS_FINITE = """\
// Tests the bits, since -ffast-math optimizes any other test away.
static inline int {prefix}_is_finite(float value) {{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & 0x7f800000u) != 0x7f800000u;
}}"""

_FRESH_SEED = """\
// `count` makes each seed differ from the last. Its address makes seeds differ between source files.
static inline double {prefix}_fresh_seed(void) {{
    static uint32_t count;
    return (uint32_t)((uint32_t)time(NULL) * 2654435761u + (uint32_t)(uintptr_t)&count * 40503u + count++);
}}"""
_HELPERS = {  # each helper's source, and the headers that it needs
    "is_finite": (_IS_FINITE, ["stdint"]),
    "fresh_seed": (_FRESH_SEED, ["stdint", "time"]),
}


def in_c(
    classes: Iterable[PortableClass], prefix: str, capacities: Mapping[str, int], foreign: Sequence[str] = ()
) -> str:
    """The classes as C source, with their includes. Each class must come after the classes that it uses.

    `prefix` begins every name. `capacities` has the greatest value of each variable in an array's size, and each
    becomes a macro that users can define. `foreign` has the lines of any classes that are written by hand.
    """
    language = _C(prefix, capacities)
    code = "\n".join(spaced(language.translate(classes)))
    used = [helper for name, helper in _HELPERS.items() if f"{prefix}_{name}(" in code]
    needed = dict.fromkeys(header for _, its_headers in used for header in its_headers)
    headers = ["math", "string", *needed, *["stdio", "stdlib"] * ("abort()" in code)]
    limits = [
        line
        for size, most in capacities.items()
        for line in (f"#ifndef {language.capacity(size)}", f"#define {language.capacity(size)} {most}", "#endif")
    ]
    helpers = [[source.format(prefix=prefix)] for source, _ in used]
    return "\n".join(
        spaced([[f"#include <{header}.h>" for header in headers], limits, *helpers, list(foreign), [code]])
    )


class _C(Translation):
    def __init__(self, prefix: str, capacities: Mapping[str, int]) -> None:
        super().__init__()
        self._prefix = prefix
        self._capacities = capacities
        self._prototypes = list[str]()
        self._checked_sizes = set[tuple[str, str]]()  # (class, variable) for each capacity that is already checked

    WORDS = {  # noqa: RUF012
        **BRACES,
        **{"True": "1", "False": "0", "None": "NULL"},
        **{name: f"{name}({{0}})" for name in ("sqrt", "sin", "cos", "tanh", "exp", "log")},
        **{name: f"f{name}({{0}}, {{1}})" for name in ("min", "max")},
        "strcmp": "strcmp({0}, {1})",
        "abs": "fabs((double)({0}))",
        "floor": "(int)floor({0})",
        "clamp": "fmin(fmax({0}, {1}), {2})",
        "require": 'if (!({0})) fputs({1} "\\n", stderr), abort()',
        "warn": 'fprintf(stderr, "%s\\n", {0})',
        "refuse": "self->error = {0};\nreturn 0",
        "clear error": "self->error = NULL",
    }

    def capacity(self, size: str) -> str:
        """An array's size, with the macro of its capacity in place of each variable."""
        return re.sub(r"\b[a-z_]\w*", lambda name: f"{self._prefix}_MOST_{name[0]}".upper(), size)

    def _struct(self, kind: str) -> str:
        return f"{self._prefix}_{kind.lower()}"

    def _global_name(self, kind: str, member: str) -> str:
        return f"{self._struct(kind)}_{member.strip('_')}"

    def member(self, name: str) -> str:
        if name not in self.owner.fields:
            return self._global_name(self.owner.name, name)
        return f"{'&' * (self.owner.kind(name) in self.classes)}self->{self.local(name)}"

    def local(self, name: str) -> str:
        return name.lstrip("_")

    def declaration(self, name: str, kind: str) -> str:
        if kind in _ELEMENTS:
            return f"{'const ' * (not self._is_written(name, self.owner, self.method))}{_ELEMENTS[kind]} *{name}"
        return _TYPES.get(kind, f"{self._struct(kind)} *") + name

    def stored(self, value: str, array: str) -> str:
        return f"(float)({value})" if array == "Floats" else value

    def number(self, value: float, kind: str) -> str:
        return super().number(value, kind) + "f" * (kind == "Floats")

    def text(self, value: str) -> str:
        """A string literal. Unusual characters become octal escapes, so that no name can break out of the string."""
        letters = (bytes([byte]) for byte in value.encode(errors="replace"))
        return '"' + "".join(c.decode() if _PLAIN_LETTER.match(c) else f"\\{c[0]:03o}" for c in letters) + '"'

    def function(self, name: str, arguments: list[ast.expr]) -> str:
        if name == "len":
            return self._length(arguments[0])
        if name == "is_finite":
            return f"{self._prefix}_is_finite((float)({self.expression(arguments[0])}))"
        if name == "fresh_seed":
            return f"{self._prefix}_fresh_seed()"
        is_whole = name in ("abs", "min", "max") and all(self.kind(each) == "int" for each in arguments)
        return "(int)" * is_whole + super().function(name, arguments)

    def _expression(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Compare(left, [operator], [right]) if self.kind(left) == self.kind(right) == "str":
                order = ast.Call(ast.Name("strcmp"), [left, right], [])
                node = ast.Compare(order, [operator], [ast.Constant(0)])
        return super()._expression(node)

    def call(self, receiver: ast.expr, method: str, arguments: list[ast.expr]) -> str:
        kind = self.kind(receiver)
        given = [self.expression(receiver)]
        for index, parameter in enumerate(self.classes[kind].methods[method].parameters):
            if index >= len(arguments) and parameter.kind == "float":
                break
            argument = arguments[index] if index < len(arguments) else ast.Constant(None)
            given.append(self.expression(argument))
            if parameter.kind in _ELEMENTS:
                given.append(self._length(argument))
        return f"{self._global_name(kind, method)}({', '.join(given)})"

    def _length(self, array: ast.expr) -> str:
        match array:
            case ast.Constant(None):
                return "0"
            case ast.Name(name):
                return f"{self.local(name)}_length"
            case ast.Attribute(_, name) if name in self.owner.constants:
                return str(np.size(self.owner.constants[name]))
            case ast.Attribute(receiver, name):
                return self._field_length(receiver, name)
            case ast.Call(ast.Attribute(receiver, method)):
                return self._field_length(receiver, _returned_field(self.classes[self.kind(receiver)], method))
        raise not_portable(array)

    def _field_length(self, receiver: ast.expr, name: str) -> str:
        size = _size(self.classes[self.kind(receiver)].fields[name])
        pointer = self.expression(receiver)
        members = f"{pointer[1:]}." if pointer.startswith("&") else f"{pointer}->"
        return size if size.isdigit() else f"{members}{self.local(name)}_length"

    def _is_written(self, array: str, owner: PortableClass, method: Method, seen: tuple[object, ...] = ()) -> bool:
        """Whether a method writes to an array variable: directly, through an alias or through a call."""
        if (here := (array, method.node)) in seen:
            return False
        for node in ast.walk(method.node):
            match node:
                case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Return(ast.Name(name)) if name == array:
                    return True
                case ast.AnnAssign(ast.Name(alias), _, ast.Name(name)) if name == array:
                    if self._is_written(alias, owner, method, (*seen, here)):
                        return True
                case ast.Call(callee, arguments):
                    name = callee.attr if isinstance(callee, ast.Attribute) else "__init__"
                    for other in self._receivers(callee, owner, name):
                        for argument, parameter in zip(arguments, other.methods[name].parameters, strict=False):
                            is_passed = ast.unparse(argument) == array
                            if is_passed and self._is_written(
                                parameter.name, other, other.methods[name], (*seen, here)
                            ):
                                return True
        return False

    def _receivers(self, callee: ast.expr, owner: PortableClass, method: str) -> list[PortableClass]:
        """The classes whose method a call may run."""
        match callee:
            case ast.Attribute(ast.Name("self")):
                return [owner]
            case ast.Name(name):
                return [self.classes[name]] if name in self.classes else []
        return [each for each in self.classes.values() if method in each.methods]

    def statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.AnnAssign(target, _, ast.Call(ast.Name(kind), arguments)) if kind in self.classes:
                if isinstance(target, ast.Name):
                    name = self.declare(target.id, kind)
                    yield f"static {self._struct(kind)} {name}[1];  // it may be too large for the stack"
                yield f"{self.call(target, '__init__', arguments)};"
            case ast.AnnAssign(ast.Attribute(_, name)) if _size(node):
                yield from self._new_field(self.member(name), node)
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value) if kind_of(annotation) in _ELEMENTS:
                size = _size(node)
                if size and not size.isdigit():
                    raise not_portable(node)
                if size:
                    kind = kind_of(annotation)
                    yield f"{_ELEMENTS[kind]} {self.declare(name, kind)}[{size}] = {{0}};"
                else:
                    yield from super().statement(node)
                yield f"const int {self.local(name)}_length = {size or self._length(value)};"
            case ast.Assign([target]) | ast.AnnAssign(target) if self.kind(target) in _ELEMENTS:
                raise not_portable(node)
            case _:
                yield from super().statement(node)

    def _new_field(self, array: str, node: ast.AnnAssign) -> Iterator[str]:
        size = _size(node)
        for variable in re.findall(r"\b[a-z_]\w*", size):
            if variable not in self._capacities:
                raise SyntaxError(f"not portable: '{variable}' has no capacity, in {ast.unparse(node)}")
            if (self.owner.name, variable) not in self._checked_sizes:
                self._checked_sizes.add((self.owner.name, variable))
                most = self.capacity(variable)
                yield self.WORDS["require"].format(f"{variable} <= {most}", f'"{most} is too low"') + ";"
        yield f"memset({array}, 0, sizeof {array});"
        if not size.isdigit():
            yield f"{array}_length = {size};"

    def function_block(self, method: Method, body: list[str]) -> list[str]:
        """C has no default arguments, so a method with numeric defaults becomes two functions.

        `name_with` takes every parameter, and `name` calls it with the defaults.
        """
        required = [each for each in method.parameters if not (each.default and each.kind == "float")]
        if required == method.parameters:
            return self._function(method, body)
        full = method._replace(name=f"{method.name.strip('_')}_with")
        given = [
            f"{self.local(each.name)}, {self.local(each.name)}_length"
            if each.kind in _ELEMENTS
            else self.local(each.name)
            for each in required
        ]
        given += [self.expression(each.default) for each in method.parameters[len(required) :] if each.default]
        call = f"{self._global_name(self.owner.name, full.name)}({', '.join(['self', *given])});"
        return spaced([self._function(full, body), self._function(method._replace(parameters=required), [call])])

    def _function(self, method: Method, body: list[str]) -> list[str]:
        """One C function. Unused length variables are dropped, and unused parameters are cast to void."""
        declared = (re.match(r" *const int (\w+_length) = ", line) for line in body)
        used = [line for line, name in zip(body, declared, strict=True) if not name or _names(body).count(name[1]) > 1]
        names = ["self", *(f"{self.local(each.name)}_length" for each in method.parameters if each.kind in _ELEMENTS)]
        names += [self.local(each.name) for each in method.parameters]
        return super().function_block(
            method, [*(f"(void){name};" for name in names if name not in _names(used)), *used]
        )

    def signature(self, method: Method) -> str:
        parameters = [f"{self._struct(self.owner.name)} *self"]
        for each in method.parameters:
            parameters.append(self.declaration(self.local(each.name), each.kind))
            if each.kind in _ELEMENTS:
                parameters.append(f"int {self.local(each.name)}_length")
        name = self._global_name(self.owner.name, method.name)
        is_array = method.result in _ELEMENTS
        declared = f"{_ELEMENTS[method.result]} *{name}" if is_array else self.declaration(name, method.result)
        head = f"static inline {declared}({', '.join(parameters)})"
        self._prototypes.append(f"{head};")
        return head

    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]:
        if isinstance(items, str):
            return [f"#define {self.member(name)} {items}"]
        return self.listed(f"static const {_ELEMENTS[kind]} {self.member(name)}[] = {{", items, "};")

    def _field(self, name: str) -> Iterator[str]:
        kind = self.owner.kind(name)
        size = _size(self.owner.fields[name])
        if kind not in ELEMENT_KINDS:
            yield f"{_TYPES.get(kind, f'{self._struct(kind)} ')}{self.local(name)};"
            return
        yield f"{_ELEMENTS[kind]} {self.local(name)}[{self.capacity(size)}];"
        if not size.isdigit():
            yield f"int {self.local(name)}_length;"

    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        error = ["const char *error;  // why the last call returned NULL; NULL if it succeeded"] * self.owner.can_refuse
        fields = [*error, *(line for name in self.owner.fields for line in self._field(name))]
        struct = [
            "typedef struct {",
            *self.indented(fields or ["char unused;"]),
            f"}} {self._struct(self.owner.name)};",
        ]
        prototypes, self._prototypes = self._prototypes, []
        return spaced([struct, prototypes, *constants, *methods])


def _names(lines: list[str]) -> list[str]:
    """Every mention of a name in some C, other than of a struct's member or in a comment."""
    code = "\n".join(line for line in lines if not line.lstrip().startswith("//"))
    return re.findall(r"(?<![>.\w])\w+", code)


def _size(node: ast.AnnAssign) -> str:
    """The size of the array that the statement allocates, or "" if it allocates none."""
    match node.value:
        case ast.Call(ast.Name(function), [size]) if function in _ALLOCATORS:
            return ast.unparse(size)
    return ""


def _returned_field(owner: PortableClass, method: str) -> str:
    """The array field that a method ends by returning."""
    match last := owner.methods[method].node.body[-1]:
        case ast.Return(ast.Attribute(ast.Name("self"), field)):
            return field
        case ast.Return(ast.Call(ast.Attribute(ast.Name("self"), callee))):
            return _returned_field(owner, callee)
    raise not_portable(last)
