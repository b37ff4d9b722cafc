"""How results show themselves: briefly at a prompt, and as tables in a notebook."""

import dataclasses
import html
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from evoarena.intervals import Estimate

Class = TypeVar("Class", bound=type)

# The most that a repr shows.
_ITEMS, _LETTERS, _DEPTH = 6, 70, 3
# The most that a table shows.
_ROWS, _CELL_LETTERS, _TABLE_DEPTH = 100, 1000, 5
_OPEN_ROWS = 12  # an inner table with more rows than this starts collapsed
_LEFT = 'style="text-align: left; vertical-align: top"'


def displayed(cls: Class) -> Class:
    """Give a dataclass a short `repr`, and a table in a notebook. Put this decorator above `@dataclass`.

    Fields with `repr=False` are left out of both. Python gives a dataclass subclass a new `repr`, so decorate it too.
    """
    cls.__repr__ = _brief  # type: ignore[assignment]
    cls._repr_html_ = _as_html  # type: ignore[attr-defined]
    return cls


def _parts(value: Any) -> Mapping[Any, Any] | None:
    """Return the named parts of a record or a dict. Return None for other values, and for a record with a `__str__`."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, Estimate) or any("__str__" in vars(cls) for cls in type(value).__mro__[:-1]):
        return None
    return _fields(value)


def _fields(value: Any) -> Mapping[str, Any] | None:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.repr}
    return value._asdict() if hasattr(value, "_asdict") else None


def _scalar_text(value: Any, letters: int) -> str:
    """Format a value that has no parts, in at most about `letters` characters."""
    if isinstance(value, np.ndarray) and value.ndim:
        return f"<{' × '.join(f'{length:,}' for length in value.shape)} {value.dtype}>"
    if isinstance(value, Estimate | float | np.floating):
        size = abs(value.value if isinstance(value, Estimate) else float(value))
        return format(value, ".0f" if 1e3 <= size < 1e15 else ".4g")
    text = str(value)
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _brief(value: Any, depth: int = 0) -> str:
    def listed(items: Iterable[str], count: int, most: int) -> str:
        shown = list(itertools.islice(items, most if depth < _DEPTH else 0))
        return ", ".join([*shown, f"… {count} in all"] if len(shown) < count else shown)

    if (parts := _parts(value) if depth else _fields(value)) is None:
        if isinstance(value, list | tuple):
            items = listed((_brief(item, depth + 1) for item in value), len(value), _ITEMS)
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        return (
            repr(_scalar_text(value, _LETTERS))
            if isinstance(value, str | os.PathLike)
            else _scalar_text(value, _LETTERS)
        )
    if isinstance(value, Mapping):
        pairs = (f"{key!r}: {_brief(item, depth + 1)}" for key, item in parts.items())
        return f"{{{listed(pairs, len(parts), _ITEMS)}}}"
    fields = (f"{name}={_brief(item, depth + 1)}" for name, item in parts.items())
    return f"{type(value).__name__}({listed(fields, len(parts), _ITEMS if depth else len(parts))})"


def _as_html(result: Any) -> str:
    return f"<div><b>{_text(type(result).__name__)}</b>{_rows(_fields(result) or {}, 0)}</div>"


def _text(value: Any) -> str:
    """Escape a value for HTML. Each $ gets its own element, or a notebook would show $...$ as a formula."""
    return html.escape(_scalar_text(value, _CELL_LETTERS)).replace("$", "<span>$</span>")


def _cell(value: Any, depth: int) -> str:
    parts = _parts(value)
    is_list = isinstance(value, list | tuple)
    if parts is None and not is_list:
        return _text(value)
    if not (count := len(value if parts is None else parts)):
        return "none"
    if depth >= _TABLE_DEPTH:
        return f"… {count} in all"
    if parts is None and all(_parts(item) is None for item in value[:_ROWS]):
        items = (_text(_brief(item, 1) if isinstance(item, list | tuple) else item) for item in value[:_ROWS])
        return ", ".join(items) + (f", … {count} in all" if count > _ROWS else "")
    table = _rows(dict(enumerate(value)) if parts is None else parts, depth)
    return table if count <= _OPEN_ROWS else f"<details><summary>{count} entries</summary>{table}</details>"


def _rows(parts: Mapping[Any, Any], depth: int) -> str:
    """Make a table with a row for each part. If all parts have the same fields, those fields become columns."""
    shown = dict(itertools.islice(parts.items(), _ROWS))
    inner = [_parts(item) or {} for item in shown.values()]
    is_grid = depth > 0 and 0 < len(inner[0]) <= 2 * _OPEN_ROWS and all(list(one) == list(inner[0]) for one in inner)
    rows = ["".join(f"<th {_LEFT}>{_text(name)}</th>" for name in ["", *inner[0]])] if is_grid else []
    for (name, item), its_parts in zip(shown.items(), inner, strict=True):
        cells = (f"<td {_LEFT}>{_cell(cell, depth + 1)}</td>" for cell in (its_parts.values() if is_grid else [item]))
        rows.append(f"<th {_LEFT}>{_text(name)}</th>{''.join(cells)}")
    if len(parts) > len(shown):
        rows.append(f"<td {_LEFT}>… {len(parts)} in all</td>")
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
