"""An agent as one ES module."""

from evoarena.brains.agent import Agent
from evoarena.exports.agent_source import sources_of
from evoarena.exports.classes import Method
from evoarena.exports.exporter import Exporter, ExportOptions
from evoarena.exports.translation import BRACES, Translation, camel, spaced
from evoarena.games.game import EXPORT_MARK

_ARRAYS = {"Floats": "Float32Array", "Ints": "Int32Array", "Doubles": "Float64Array"}


class _JavaScript(Translation):
    INDENT = "  "
    WORDS = {  # noqa: RUF012
        **BRACES,
        **{name: f"Math.{name}({{0}})" for name in ("abs", "floor", "sqrt", "sin", "cos", "tanh", "exp", "log")},
        **{name: f"Math.{name}({{0}}, {{1}})" for name in ("min", "max")},
        "clamp": "Math.min(Math.max({0}, {1}), {2})",
        "//": "Math.floor({0} / {1})",
        "len": "{0}.length",
        "floats": "new Float32Array({0})",
        "doubles": "new Float64Array({0})",
        "ints": "new Int32Array({0})",
        "flags": "new Array({0}).fill(false)",
        "is_finite": "({0} !== null && Number.isFinite(Math.fround({0})))",
        "fresh_seed": "Math.floor(Math.random() * 2 ** 32)",
        "warn": "console.warn({0})",
        "refuse": "throw new RangeError({0})",
        "require": "if (!({0})) throw new RangeError({1})",
    }

    def _name(self, name: str) -> str:
        return "#" * name.startswith("_") + (name if name.isupper() else camel(name))

    def member(self, name: str) -> str:
        """A private constant is declared at module level, where it is quicker to read than in a class."""
        if name.isupper() and name.startswith("_"):
            return self.owner.name.upper() + name
        return f"{self.owner.name if name.isupper() else 'this'}.{self._name(name)}"

    def declaration(self, name: str, kind: str) -> str:
        return f"let {name}"

    def signature(self, method: Method) -> str:
        parameters = ", ".join(camel(each.name) + self.default(each) for each in method.parameters)
        return f"{'constructor' if method.name == '__init__' else self._name(method.name)}({parameters})"

    def constant(self, name: str, kind: str, items: list[str] | str) -> list[str]:
        head = f"const {self.member(name)} = " if name.startswith("_") else f"static {name} = "
        if isinstance(items, str):
            return [f"{head}{items};"]
        if kind == "Floats" or (name.startswith("_") and kind in _ARRAYS):
            return self.listed(f"{head}new {_ARRAYS[kind]}([", [item.removesuffix(".0") for item in items], "]);")
        return self.listed(f"{head}[", items, "];")

    def assembled(self, methods: list[list[str]], constants: list[list[str]]) -> list[str]:
        fields = [f"{self._name(name)};" for name in self.owner.fields]
        public, private = ([one for one in constants if one[0].startswith(word)] for word in ("static", "const"))
        return spaced([self.block(f"export class {self.owner.name}", spaced([fields, *methods, *public])), *private])


def to_javascript(agent: Agent, options: ExportOptions) -> bytes:
    sources = sources_of(agent, options, ".js")
    classes = [*_JavaScript().translate(sources.classes), sources.by_hand]
    return "\n".join([*spaced(classes), ""]).encode()


EXPORTER = Exporter([".js", ".mjs", ".txt"], to_javascript, EXPORT_MARK)
