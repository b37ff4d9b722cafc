"""An agent as one script for Godot 4. It uses only what Godot 3 has too, so its arrays are plain and not packed."""

import re
from collections.abc import Iterable

from evoarena.brains.agent import Agent
from evoarena.exports.agent_source import sources_of
from evoarena.exports.classes import Method
from evoarena.exports.exporter import Exporter, ExportOptions
from evoarena.exports.translation import Translation, quoted, spaced
from evoarena.games.game import EXPORT_MARK

_FILLED = [
    "func _filled(size, value):",
    "\tvar values = []",
    "\tfor _i in range(size):",
    "\t\tvalues.append(value)",
    "\treturn values",
]


class _GDScript(Translation):
    INDENT, END, COMMENT = "\t", "", "#"
    WORDS = {  # noqa: RUF012
        **{"and": "and", "or": "or", "not": "(not {0})", "True": "true", "False": "false", "None": "null"},
        **{"if else": "{1} if {0} else {2}", "//": "int({0} / float({1}))", "new": "{0}.new({1})"},
        **{name: f"{name}({{0}})" for name in ("abs", "sqrt", "sin", "cos", "tanh", "exp", "log", "len")},
        **{name: f"{name}({{0}}, {{1}})" for name in ("min", "max")},
        "floor": "int(floor({0}))",
        "clamp": "clamp({0}, {1}, {2})",
        "floats": "_filled({0}, 0.0)",
        "doubles": "_filled({0}, 0.0)",
        "ints": "_filled({0}, 0)",
        "flags": "_filled({0}, false)",
        "is_finite": "({0} != null and abs({0}) <= 3.4028235e38)",
        "fresh_seed": "randi()",
        "warn": "push_warning({0})",
        "refuse": "error = {0}\npush_error(error)\nreturn null",
        "clear error": 'error = ""',
        "require": "assert({0}, {1})",
    }

    def member(self, name: str) -> str:
        return name

    def local(self, name: str) -> str:
        return name

    def declaration(self, name: str, kind: str) -> str:
        return f"var {name}"

    def loop(self, name: str, start: str, stop: str) -> str:
        return f"for {name} in range({stop})" if start == "0" else f"for {name} in range({start}, {stop})"

    def block(self, head: str, body: Iterable[str]) -> list[str]:
        return [f"{head}:", *self.indented(body)]

    def branch(self, word: str, condition: str) -> str:
        return f"{word} {condition}"

    def number(self, value: float, kind: str) -> str:
        """Write a double as a fraction where that is exact and short.

        Godot can misread the last bit of a long decimal, and its search would then differ from evoarena's.
        """
        above, below = value.as_integer_ratio() if kind == "Doubles" else (0, 1)
        return f"{above}.0 / {below}.0" if abs(above) < 2**24 and 2**8 < below < 2**53 else super().number(value, kind)

    def text(self, value: str) -> str:
        """A string literal. Godot 3 cannot escape characters beyond 16 bits, and no Godot string can hold a null."""
        parts = re.split("([\U00010000-\U0010ffff])", re.sub("[\0\ud800-\udfff]", "\ufffd", value))
        return '"' + "".join(part if index % 2 else quoted(part)[1:-1] for index, part in enumerate(parts)) + '"'

    def signature(self, method: Method) -> str:
        """Float parameters are annotated, so that an int argument does not cause integer division."""
        parameters = (each.name + ": float" * (each.kind == "float") + self.default(each) for each in method.parameters)
        return f"func {'_init' if method.name == '__init__' else method.name}({', '.join(parameters)})"

    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]:
        return [f"const {name} = {items}"] if isinstance(items, str) else self.listed(f"const {name} = [", items, "]")

    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        error = ['var error  # why the last call returned null; "" if it succeeded'] * self.owner.can_refuse
        fields = [*error, *(f"var {name}" for name in self.owner.fields)]
        body = spaced([fields, *methods, _FILLED, *constants])
        return ["", *body] if self.owner.name == "Agent" else self.block(f"class {self.owner.name}", body)


def to_gdscript(agent: Agent, options: ExportOptions) -> bytes:
    sources = sources_of(agent, options, ".gd")
    classes = [*_GDScript().translate(sources.classes), sources.by_hand]
    return "\n".join([*spaced(classes), ""]).encode()


EXPORTER = Exporter([".gd", ".txt"], to_gdscript, EXPORT_MARK)
