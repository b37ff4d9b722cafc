"""An earlier version of evoarena beside this one, in one process."""

import importlib
import re
import shutil
import sys
from pathlib import Path


def renamed(text: str) -> str:
    return re.sub(r"\bevoarena(?=[. \n\\])", "released", text)


def import_released(checkout: Path, folder: str, module: str = ""):
    """The package in that checkout, or one of its modules, under the name `released`."""
    for file in Path(shutil.copytree(checkout / "src/evoarena", Path(folder, "released"))).rglob("*.py"):
        file.write_text(renamed(file.read_text()))
    sys.path.append(folder)
    return importlib.import_module(f"released.{module}".rstrip("."))
