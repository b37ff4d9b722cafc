"""Copies of a user's functions that call copies of their helpers, so that the user's own objects are left alone."""

import builtins
from abc import ABC, abstractmethod
from types import CellType, FunctionType, ModuleType
from typing import Any

from evoarena.games.compiled.references import globals_of, helper_of, is_users_module, names_in


class Copies(ABC):
    def __init__(self) -> None:
        self._copies: dict[Any, Any] = {}

    @abstractmethod
    def _constant(self, value: Any) -> Any:
        """Give the value that the copies see in place of a global that is neither a user's function nor module."""

    @abstractmethod
    def _wrapped(self, copy: FunctionType, original: Any) -> Any:
        """Give the callable that replaces `original`. The copy has no globals yet."""

    def _finish(self, wrapped: Any, original: Any) -> None:  # noqa: B027
        """Called once the copy has its globals."""

    def of(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """Give the copy of a function, module or constant. Of a module, only the attributes in `names` are copied."""
        if is_users_module(value):
            return self._module(value, names)
        if (function := helper_of(value)) is None:
            return self._constant(value)
        if function not in self._copies:
            self._copy(function, value)
        return self._copies[function]

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        if (module, names) not in self._copies:
            copy = self._copies[module, names] = ModuleType(module.__name__)
            vars(copy).update({name: self.of(vars(module)[name], names) for name in names if name in vars(module)})
        found: ModuleType = self._copies[module, names]
        return found

    def _copy(self, function: FunctionType, original: Any) -> None:
        names = tuple(names_in(function))
        cells = tuple(CellType() for _ in function.__closure__ or ())
        scope = {"__name__": __name__, "__builtins__": builtins}
        copy = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        wrapped = self._copies[function] = self._wrapped(copy, original)
        scope.update({name: self.of(value, names) for name, value in globals_of(function).items()})
        for cell, theirs in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.of(theirs.cell_contents, names)
        self._finish(wrapped, original)
