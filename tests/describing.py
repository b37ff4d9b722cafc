"""The public API, the commands and the viewer's routes as plain data.

A release pins its own with: python tests/describing.py > tests/fixtures/api-vN.json
"""

import dataclasses
import enum
import hashlib
import importlib
import inspect
import json
import re
import typing
from pathlib import Path
from unittest import mock

import typer

import evoarena
from evoarena import registry
from evoarena.cli import app
from evoarena.viewer import app as viewer

_PROTOCOLS = {"__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}


def documented_names():
    page = (Path(evoarena.__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(evoarena[\w.]*)` \| (.*) \|$", page, re.MULTILINE)
    return [f"{module}.{name}" for module, names in rows for name in re.findall(r"`(\w+)`", names)]


def describe_names(paths):
    """Those that do not exist are left out."""
    homes = {path: importlib.import_module(path.rpartition(".")[0]) for path in paths}
    found = {path: getattr(home, path.rpartition(".")[2], None) for path, home in homes.items()}
    return {path: describe(value) for path, value in found.items() if value is not None}


def describe(value):
    if inspect.isclass(value):
        return _class(value)
    if callable(value):
        return {"parameters": _parameters(value)}
    return {"sha256": hashlib.sha256(repr(value).encode()).hexdigest()}


def _parameters(function):
    return [
        {"name": each.name, "kind": each.kind.name.lower()}
        | ({} if each.default is each.empty else {"default": _default(each.default)})
        for each in inspect.signature(function).parameters.values()
    ]


def _default(value):
    return value.__name__ if inspect.isroutine(value) else repr(value)


def _class(cls):
    members, fields = {}, _fields(cls)
    for name in _member_names(cls):
        if inner := _held_names(fields.get(name)):
            members[name] = {"members": {each: {} for each in inner}}
        elif name not in fields and _is_our_method(cls, name):
            members[name] = describe(getattr(cls, name))
        else:
            members[name] = {}
    bases = [
        base.__name__ for base in cls.__mro__[:-1] if not _is_ours(base) and base.__name__ not in ("ABC", "Generic")
    ]
    constructor = {} if issubclass(cls, Exception) else {"parameters": _parameters(cls)}
    return constructor | {"bases": bases, "members": members}


def _is_ours(cls):
    return cls.__module__.startswith("evoarena.")


def _is_our_method(cls, name):
    """The parameters of one that is inherited from a library change with that library's version."""
    return callable(getattr(cls, name, None)) and any(name in vars(base) for base in filter(_is_ours, cls.__mro__))


def _member_names(cls):
    ours = list(filter(_is_ours, cls.__mro__))
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    names |= {name for base in ours for name in re.findall(r"\bself\.(\w+)", inspect.getsource(base))}
    names |= {"np_random"} & set(dir(cls))  # of what Gymnasium gives its subclasses, the part that programs use
    return sorted(name for name in names if not name.startswith("_") or name in _PROTOCOLS)


def _fields(cls):
    if dataclasses.is_dataclass(cls):
        return {field.name: field.type for field in dataclasses.fields(cls)}
    return {name: cls.__annotations__[name] for name in getattr(cls, "_fields", ())}


def _held_names(annotation):
    """The members of the records within a field, which programs read even if those classes have no public name."""
    inner = [name for argument in typing.get_args(annotation) for name in _held_names(argument)]
    return (_member_names(annotation) if _fields(annotation) else []) + inner


def describe_commands(command=None, path="evoarena"):
    command = command or typer.main.get_command(app)
    hints = typing.get_type_hints(command.callback) if command.callback else {}
    arguments = [_value(each, hints[each.name]) for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    flags = {flag: _value(each, hints[each.name]) for each in options for flag in [*each.opts, *each.secondary_opts]}
    described = {path: {"arguments": arguments, "flags": flags}}
    for name, inner in getattr(command, "commands", {}).items():
        described |= describe_commands(inner, f"{path} {name}")
    return described


def _value(parameter, hint):
    while typing.get_args(hint) and typing.get_origin(hint) is not typing.Literal:
        hint = typing.get_args(hint)[0]
    choices = [each.value for each in hint] if isinstance(hint, enum.EnumType) else list(typing.get_args(hint))
    return {
        "type": "str" if choices else hint.__name__,
        "choices": choices,
        "is_repeatable": parameter.multiple or parameter.nargs == -1,
        "is_required": parameter.required,
        "default": None
        if parameter.required or parameter.default is None
        else str(getattr(parameter.default, "value", parameter.default)),
    }


def describe_routes():
    with mock.patch.object(registry, "load"):  # a session would compile kernels
        routes = viewer.create_app(mock.MagicMock()).routes
    kinds = [(route, "WEBSOCKET" if "WebSocket" in type(route).__name__ else "GET") for route in routes]
    return sorted(
        f"{method} {(route.path or '/').replace('{world}', world)}"
        for route, kind in kinds
        for method in getattr(route, "methods", None) or [kind]
        for world in (registry.VIEWS if "{world}" in route.path else [""])
    )


if __name__ == "__main__":
    whole = {"names": describe_names(documented_names()), "commands": describe_commands(), "routes": describe_routes()}
    print(json.dumps(whole))
