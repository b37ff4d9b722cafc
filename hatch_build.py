"""Builds the viewer's page into the package. Without npm, everything but the viewer still installs."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ViewerHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        npm, web = shutil.which("npm"), Path(self.root, "web")
        if npm is None:
            self.app.display_warning("npm was not found, so the viewer is left out.")
            return
        # An editable install is a developer's, who also needs the checkers.
        install = ["install", "--include=dev" if version == "editable" else "--omit=dev"]
        for command in (install, ["run", "build"]):
            if subprocess.run([npm, *command], cwd=web, check=False).returncode:
                self.app.display_warning(f"npm {' '.join(command)} failed, so the viewer is left out.")
                return
