"""Settings from every source: a TOML file, then `EVOARENA_*` variables, then `--set`, each overriding the last."""

import difflib
import json
import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import pydantic

from evoarena.errors import InputError, Notify, suggestion
from evoarena.files import MEGABYTE, StrPath, read_text

SIZE_LIMIT = MEGABYTE
_PREFIX = "EVOARENA_"


class Settings(pydantic.BaseModel):
    """A flat, fixed set of named values."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    CHANGEABLE: ClassVar[frozenset[str]] = frozenset()
    """The settings that a resumed run may change."""

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check values, raising InputError with the key of the first that is wrong."""
        for key, value in values.items():
            if key not in cls.model_fields:
                raise InputError(f"unknown setting '{key}'{suggestion(key, cls.model_fields)}")
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:
                raise InputError(f"setting '{key}' cannot be {json.dumps(value)}")
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as errors:
            error = errors.errors()[0]
            reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            if not error["loc"]:
                raise InputError(reason) from None
            key = str(error["loc"][0])
            raise InputError(f"setting '{key}' cannot be {values.get(key)!r:.60}: {reason}") from None

    def plain(self) -> dict[str, Any]:
        """Return the settings that have an effect, as JSON values."""
        return self.model_dump(mode="json", exclude=set(self.unused()))

    def unused(self) -> dict[str, str]:
        """Return the settings that have no effect, given the others. Each maps to what it does not apply to."""
        return {}

    def refuse_unused(self, keys: Iterable[str]) -> None:
        unused = self.unused()
        for key in sorted(unused.keys() & keys):
            raise InputError(f"setting '{key}' does not apply to {unused[key]}")

    def to_toml(self) -> str:
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in self.plain().items())


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, limit=SIZE_LIMIT)
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; put a path with backslashes in 'single quotes'" if "\\" in text else ""
        raise InputError(f"{path}: is not valid TOML: {error}{hint}") from None
    for key, value in values.items():
        if isinstance(value, dict):
            raise InputError(f"{path}: settings have no sections; remove the line [{key}]")
    return {_key(key): value for key, value in values.items()}


def without_header(values: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the `world` and `version` that begin a run's settings.toml, so that it can serve as a config file."""
    return {key: value for key, value in values.items() if key not in ("world", "version")}


def copied_keys(config: StrPath | None) -> set[str]:
    """Return the config file's keys if it is another run's settings.toml, which may have keys that are unused here."""
    return set(values) if config and "world" in (values := read_toml(Path(config))) else set()


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `key=value` pairs from the command line."""
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set expects key=value, and got '{assignment}'")
        values[_key(key)] = _value(value)
    return values


def gather_overrides(
    model: type[Settings], config: StrPath | None, given: Mapping[str, Any] | None, notify: Notify, **named: Any
) -> dict[str, Any]:
    """Merge the user's settings: `config`, the environment, `given`, then the `named` ones that are not None."""
    values = without_header(read_toml(Path(config))) if config else {}
    for name, text in os.environ.items():
        if name.startswith(_PREFIX):
            key = _key(name.removeprefix(_PREFIX))
            if key in model.model_fields:
                values[key] = _value(text)
            elif near := difflib.get_close_matches(key, model.model_fields, n=1, cutoff=0.85):
                # The variable may be meant for another world, so an unknown name is not an error.
                notify(f"Ignoring {name}; did you mean {_PREFIX}{near[0].upper()}?")
    return values | dict(given or {}) | {key: value for key, value in named.items() if value is not None}


def _key(text: str) -> str:
    return text.strip().lower().replace("-", "_")


def _value(text: str) -> Any:
    """A TOML value, or else the text itself, so that words need no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()
