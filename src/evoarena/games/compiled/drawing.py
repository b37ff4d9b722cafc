"""Calling a world's `draw` and `click`, which run in the plain interpreter."""

import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from evoarena.errors import InputError
from evoarena.games.compiled.importing import describe_error, is_users_file

DRAW_SECONDS = 8.0  # less than `breadcrumbs.HANG_SECONDS`, after which the whole worker process is ended


class _OverdueError(BaseException):
    """Stops a drawing, even one that catches every Exception."""


def call_plainly(function: Callable[..., Any], *arguments: Any) -> Any:
    """Raises InputError, with the user's line, if the function raises or has not returned after `DRAW_SECONDS`."""
    deadline = time.monotonic() + DRAW_SECONDS

    def on_line(*_: object) -> Any:
        if time.monotonic() > deadline:
            raise _OverdueError(f"it has not returned after {DRAW_SECONDS:g} s, and may have a loop that never ends")
        return on_line

    def on_call(frame: FrameType, *_: object) -> Any:
        return on_line if is_users_file(frame.f_code.co_filename) else None

    debugger = sys.gettrace()
    sys.settrace(debugger or on_call)
    try:
        return getattr(function, "py_func", function)(*arguments)
    except (Exception, SystemExit, _OverdueError) as error:
        raise InputError(describe_error(error, plain=(InputError, _OverdueError))) from None
    finally:
        sys.settrace(debugger)
