"""An agent as one Python module, which imports nothing of evoarena. Portable code is Python already."""

import ast
import textwrap

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.exports.agent_source import sources_of
from evoarena.exports.classes import PortableClass
from evoarena.exports.exporter import Exporter, ExportOptions
from evoarena.games.game import EXPORT_MARK

PRELUDE = f'''"""{EXPORT_MARK.decode()}."""

from __future__ import annotations

import copy
import inspect
import json
from math import cos, exp, floor, log, sin, sqrt, tanh
from secrets import randbits
from warnings import warn


def floats(size):
    return [0.0] * size


def ints(size):
    return [0] * size


def is_finite(value):
    return abs(value) <= 3.4028235e38


def clamp(value, low, high):
    return min(max(value, low), high)


def fresh_seed():
    return randbits(32)


def refuse(message):
    raise ValueError(message)


def require(condition, message):
    if not condition:
        refuse(message)


doubles, flags = floats, ints
'''


def _class(portable: PortableClass) -> str:
    lines = [ast.unparse(portable.node), ""]
    for name, value in portable.constants.items():
        if isinstance(value, np.ndarray):
            items = textwrap.fill(
                ", ".join(map(str, value.ravel())), 112, initial_indent=" " * 8, subsequent_indent=" " * 8
            )
            lines.append(f"    {name} = [\n{items}\n    ]")
        else:
            lines.append(f"    {name} = {value if isinstance(value, int | float) else list(value)!a}")
    return "\n".join(lines)


def to_python(agent: Agent, options: ExportOptions) -> bytes:
    sources = sources_of(agent, options, ".py")
    classes = [_class(one) for one in sources.classes if not one.is_foreign]
    return "\n\n\n".join([PRELUDE.rstrip(), *classes, "\n".join([*sources.by_hand, ""])]).encode()


EXPORTER = Exporter([".py", ".txt"], to_python, EXPORT_MARK)
