"""Everything that plugs into evoarena, by name. An entry is `module:name`, and is imported only when it is needed."""

import pkgutil
from typing import Any

PLOTS = {
    "kart": "worlds.kart.plots:LAYOUT",
    "life": "worlds.life.plots:LAYOUT",
}
"""By world: what its plots show beyond the panels that follow from the columns of run.csv."""


def load(entry: str) -> Any:
    return pkgutil.resolve_name(f"evoarena.{entry}")
