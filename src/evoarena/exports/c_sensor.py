"""The code of an agent's senses as C, for its header. A class is a struct with arrays of fixed sizes."""

import ast
from collections.abc import Iterable, Iterator

from evoarena.exports.portable import Sensor
from evoarena.exports.translation import BRACES, Method, Translation, kind_of, spaced

_TYPES = {"float": "double ", "None": "void ", "bool": "int ", "int": "int "}
_ELEMENTS = {"Floats": "float", "Doubles": "double", "Ints": "int"}


class _C(Translation):
    """An array that a public function is given is read-only, and is followed by its length."""

    WORDS = {  # noqa: RUF012
        **BRACES,
        **{"True": "1", "False": "0"},
        **{name: f"{name}({{0}})" for name in ("sqrt", "sin", "cos", "tanh")},
        **{name: f"f{name}({{0}}, {{1}})" for name in ("min", "max")},
        "abs": "fabs({0})",
        "floor": "(int)floor({0})",
        "clamp": "fmin(fmax({0}, {1}), {2})",
        "len": "{0}_length",
        "require": 'if (!({0})) fputs({1} "\\n", stderr), abort()',
    }

    def __init__(self, prefix: str, sensor: Sensor) -> None:
        super().__init__()
        self._prefix, self._capacities, self._prototypes = prefix, sensor.capacities, list[str]()
        self._read_only, self._checked = set[str](), set[str]()

    @property
    def _struct(self) -> str:
        return f"{self._prefix}_{self.owner.lower()}"

    def _capacity(self, size: str) -> str:
        return f"{self._prefix}_MOST_{size}".upper() if size in self._capacities else size

    def member(self, name: str) -> str:
        return f"self->{name.lstrip('_')}" if name in self.fields else f"{self._struct}_{name.strip('_')}"

    def local(self, name: str) -> str:
        return name.lstrip("_")

    def declaration(self, name: str, kind: str) -> str:
        array = f"{'const ' * (name in self._read_only)}{_ELEMENTS.get(kind)} *"
        return _TYPES.get(kind, array) + name

    def stored(self, value: str, array: str) -> str:
        return f"(float)({value})" if array == "Floats" else value

    def call(self, owner: str, method: str, arguments: list[str]) -> str:
        return f"{self.member(method)}({', '.join([owner, *arguments])})"

    def statement(self, node: ast.stmt) -> Iterator[str]:
        if not (isinstance(node, ast.AnnAssign) and node in self.fields.values() and _size(node)):
            yield from super().statement(node)
            return
        if (size := _size(node)) in self._capacities and size not in self._checked:
            self._checked.add(size)
            yield (
                self.WORDS["require"].format(f"{size} <= {(most := self._capacity(size))}", f'"{most} is too low"')
                + ";"
            )
        yield "memset({0}, 0, sizeof {0});".format(self.expression(node.target))

    def block(self, head: str, body: Iterable[str]) -> list[str]:
        lines = list(body)
        is_unused = head.startswith("static") and not any("self" in line for line in lines)
        return super().block(head, ["(void)self;"] * is_unused + lines)

    def signature(self, method: Method) -> str:
        parameters = [f"{self._struct} *self"]
        for name, kind, _ in method.parameters:
            is_given = method.name == "__init__" and kind in _ELEMENTS
            self._read_only |= {name} if is_given else set()
            parameters += [self.declaration(name, kind), *[f"int {name}_length"] * is_given]
        head = f"static inline {self.declaration(self.member(method.name), method.result)}({', '.join(parameters)})"
        self._prototypes.append(f"{head};")
        return head

    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]:
        raise NotImplementedError("a sensor has no constants")

    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        limits = [
            line
            for size, most in self._capacities.items()
            for line in (f"#ifndef {self._capacity(size)}", f"#define {self._capacity(size)} {most}", "#endif")
        ]
        fields = [
            f"{_ELEMENTS[kind]} {self.local(name)}[{self._capacity(_size(field))}];"
            if (kind := kind_of(field.annotation)) in _ELEMENTS
            else f"{_TYPES[kind]}{self.local(name)};"
            for name, field in self.fields.items()
        ]
        struct = ["typedef struct {", *self.indented(fields), f"}} {self._struct};"]
        return spaced([["#include <stdio.h>", "#include <stdlib.h>"], limits, struct, self._prototypes, *methods])


def _size(field: ast.AnnAssign) -> str:
    """Of an array; empty for any other field."""
    return ast.unparse(field.value.args[0]) if isinstance(field.value, ast.Call) else ""


def sensor_in_c(sensor: Sensor, prefix: str) -> str:
    return "\n".join([*_C(prefix, sensor).translate(sensor.source, {}), "", ""])
