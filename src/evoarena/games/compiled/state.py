"""A game's state, from the class that declares it to a record in memory."""

import dataclasses
import inspect
import typing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.files import MEGABYTE
from evoarena.games.compiled.places import Place, shown

SIZE_LIMIT = 16 * MEGABYTE
_SCALARS: dict[Any, Any] = {int: np.int64, float: np.float32, bool: np.bool_}
_STALE = 7


class NotCompilableError(InputError):
    """The game may be correct Python, but it uses something outside the subset that can be compiled."""


class StateView(np.record):  # type: ignore[misc]
    """A record whose fields hide NumPy's own attributes, so that a field can have a name such as `size`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in (super().__getattribute__("dtype").names or ()) else super().__getattribute__(name)


class StateLayout:
    """The fields of a user's State class as a NumPy record.

    `dtype` stores bool arrays as bytes, since Numba cannot read a dtype with a bool array in it. `flags` names those
    fields, and `declared_dtype` has them as bool.
    """

    def __init__(self, declaration: type) -> None:
        try:
            hints = typing.get_type_hints(declaration)
        except (NameError, TypeError) as error:
            raise NotCompilableError(f"a compiled state is a class with annotated fields: {error}") from None
        self.declaration = declaration
        example = _example(declaration)
        self.defaults = {name: value for name in hints if (value := _default(example, name)) is not None}
        if not hints:
            raise NotCompilableError(
                f"a compiled state has fields that are annotated int, float, bool or array{_declared_at(declaration)}"
            )
        forms = {name: _form(declaration, name, hint, self.defaults.get(name)) for name, hint in hints.items()}
        self.arrays = tuple(name for name, form in forms.items() if form.shape)
        self.flags = tuple(name for name in self.arrays if forms[name].base == np.bool_)
        as_bytes = {name: np.dtype((np.uint8, forms[name].shape)) for name in self.flags}
        self.dtype = np.dtype(list((forms | as_bytes).items()), align=True)
        self.declared_dtype = np.dtype(list(forms.items()), align=True)
        if self.dtype.itemsize > SIZE_LIMIT:
            raise InputError(f"a world's state is limited to {SIZE_LIMIT // MEGABYTE} MB")

    def first(self, *, is_stale: bool = False) -> NDArray[np.uint8]:
        """Give the bytes of a state with each field at its default.

        A field without a default is 0. With `is_stale`, it is 7, as if left from another episode.
        """
        record = np.zeros(1, self.dtype)
        for name in self.dtype.names or ():
            try:
                record[name] = self.defaults.get(name, _STALE * is_stale)
            except (ValueError, TypeError, OverflowError) as error:
                raise InputError(f"the default of the state's field '{name}' does not fit it: {error}") from None
        return record.view(np.uint8)

    def values(self, state: NDArray[np.uint8]) -> dict[str, Any]:
        """Give a copy of each field, as a Python number or an array."""
        return dict(zip(self.dtype.names or (), state.copy().view(self.declared_dtype)[0].item(), strict=True))

    def view(self, state: NDArray[np.uint8]) -> Any:
        return state.view((StateView, self.declared_dtype))[0]


def has_other_member(declaration: type, name: str) -> bool:
    """Whether the class or its `__init__` gives a state that attribute."""
    return hasattr(_example(declaration), name)


def _example(declaration: type) -> object:
    """Give an instance of the class, or the class itself if an instance needs arguments."""
    try:
        inspect.signature(declaration).bind()
    except (TypeError, ValueError):
        return declaration
    try:
        return declaration()
    except Exception as error:
        raise InputError(f"{declaration.__name__}() fails: {type(error).__name__}: {error}") from None


def _default(example: object, name: str) -> Any:
    if isinstance(example, type) and (field := getattr(example, "__dataclass_fields__", {}).get(name)):
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
        return None if field.default is dataclasses.MISSING else field.default
    value = getattr(example, name, None)
    return None if hasattr(type(value), "__get__") else value  # a slot is no default


def _form(declaration: type, name: str, hint: Any, default: Any) -> np.dtype[Any]:
    if isinstance(default, np.ndarray) and default.dtype.kind in "biufc" and default.size and default.ndim:
        return np.dtype((default.dtype, default.shape))
    if isinstance(hint, type) and (hint in _SCALARS or issubclass(hint, np.integer | np.floating | np.bool_)):
        scalar: np.dtype[Any] = np.dtype(_SCALARS.get(hint, hint))
        return scalar
    raise NotCompilableError(
        f"the state's field '{name}' must be annotated int, float or bool, or be an array of numbers with a default "
        f"that gives its shape, as in `{name}: np.ndarray = np.zeros((8, 8), np.int8)`{_declared_at(declaration, name)}"
    )


def _declared_at(declaration: Any, field: str = "") -> str:
    """Give the line that declares a field, or else the class, to append to a message; "" if there is no source."""
    try:
        lines, first = inspect.getsourcelines(declaration)
    except (OSError, TypeError):
        return ""
    number = next((n for n, line in enumerate(lines) if field and line.strip().startswith(f"{field}:")), 0)
    return shown(Place(inspect.getfile(declaration), first + number))
