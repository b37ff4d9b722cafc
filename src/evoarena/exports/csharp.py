"""An agent as one C# file, using only language features that every Unity and Godot version compiles."""

import re

from evoarena.brains.agent import Agent
from evoarena.exports.agent_source import sources_of
from evoarena.exports.classes import Method
from evoarena.exports.exporter import Exporter, ExportOptions
from evoarena.exports.translation import BRACES, Translation, camel, spaced
from evoarena.games.game import EXPORT_MARK

_TYPES = {
    **{"float": "double", "None": "void", "str": "string", "Game": "object", "Position": "object"},
    **{"Floats": "float[]", "Doubles": "double[]", "Ints": "int[]", "Flags": "bool[]", "Names": "string[]"},
}


def _pascal(name: str) -> str:
    return "".join(word.title() for word in re.findall(r"[a-zA-Z0-9]+", name))


def _access(name: str) -> str:
    return "private" if name.startswith("_") else "public"


class _CSharp(Translation):
    WORDS = {  # noqa: RUF012
        **BRACES,
        **{name: f"Math.{name.title()}({{0}})" for name in ("abs", "sqrt", "sin", "cos", "tanh", "exp", "log")},
        **{name: f"Math.{name.title()}({{0}}, {{1}})" for name in ("min", "max")},
        "floor": "(int)Math.Floor({0})",
        "clamp": "Math.Min(Math.Max({0}, {1}), {2})",
        "len": "{0}.Length",
        "floats": "new float[{0}]",
        "doubles": "new double[{0}]",
        "ints": "new int[{0}]",
        "flags": "new bool[{0}]",
        "is_finite": "(Math.Abs({0}) <= float.MaxValue)",
        "fresh_seed": "unchecked((uint)global::System.Guid.NewGuid().GetHashCode())",
        "warn": "global::System.Console.Error.WriteLine({0})",
        "refuse": "throw new ArgumentException({0})",
        "require": "if (!({0})) throw new ArgumentException({1})",
    }

    def member(self, name: str) -> str:
        return f"_{camel(name)}" if name in self.owner.fields else _pascal(name)

    def declaration(self, name: str, kind: str) -> str:
        return f"{_TYPES.get(kind, kind)} {name}"

    def stored(self, value: str, array: str) -> str:
        return f"(float)({value})" if array == "Floats" else value

    def number(self, value: float, kind: str) -> str:
        return super().number(value, kind) + "f" * (kind == "Floats")

    def signature(self, method: Method) -> str:
        parameters = ", ".join(
            self.declaration(camel(each.name), each.kind) + self.default(each) for each in method.parameters
        )
        if method.name == "__init__":
            return f"public {self.owner.name}({parameters})"
        return f"{_access(method.name)} {self.declaration(_pascal(method.name), method.result)}({parameters})"

    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]:
        declared = self.declaration(_pascal(name), kind)
        if isinstance(items, str):
            return [f"{_access(name)} const {declared} = {items};"]
        return self.listed(f"{_access(name)} static readonly {declared} = {{", items, "};")

    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        fields = [
            f"private {self.declaration(self.member(name), self.owner.kind(name))};" for name in self.owner.fields
        ]
        return self.block(f"public sealed class {self.owner.name}", spaced([fields, *methods, *constants]))


def to_csharp(agent: Agent, options: ExportOptions) -> bytes:
    """The namespace follows the file's name, so that one project can hold several agents."""
    name = _pascal(options.name)
    language = _CSharp()
    sources = sources_of(agent, options, ".cs")
    parts = [
        [f"using {each} = global::System.{each};" for each in ("ArgumentException", "Math")],
        *language.translate(sources.classes),
        [re.sub(r"\bSystem\.", "global::System.", line) for line in sources.by_hand],
    ]
    namespace = f"namespace Evoarena.{name if name[:1].isalpha() else f'Agent{name}'}"
    return "\n".join([*language.block(namespace, spaced(parts)), ""]).encode()


EXPORTER = Exporter([".cs", ".txt"], to_csharp, EXPORT_MARK)
