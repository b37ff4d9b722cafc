"""Builds the viewer's page into the package. Without npm, everything but the viewer still installs.

WITHOUT_VIEWER=1 leaves it out on purpose, as the Makefile does, which builds it only for those who need it.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ViewerHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if os.environ.get("WITHOUT_VIEWER"):
            return
        npm, web = shutil.which("npm"), Path(self.root, "web")
        if npm is None:
            self.app.display_warning("npm was not found, so the viewer is left out.")
            return
        # A developer also needs the checkers, and keeps them when building a wheel.
        is_developing = version == "editable" or (web / "node_modules/typescript").exists()
        install = ["install", "--include=dev" if is_developing else "--omit=dev"]
        for command in (install, ["run", "build"]):
            if subprocess.run([npm, *command], cwd=web, check=False).returncode:
                self.app.display_warning(f"npm {' '.join(command)} failed, so the viewer is left out.")
                return
