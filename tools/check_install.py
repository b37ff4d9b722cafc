"""Install evoarena as a user would, read-only and away from the checkout; then train a kart and use the viewer.

python tools/check_install.py                           # from a wheel
python tools/check_install.py --git --python python3.13  # from the last commit, by a git URL
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from pathlib import Path

from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parents[1]
UNBUILT = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "node_modules", "static", "dist")
# Root writes anywhere, unless it gives up the right to.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if shutil.which("setpriv") and os.geteuid() == 0 else []


def build_wheel(pip, folder):
    for part in ("src", "web", "examples"):
        shutil.copytree(ROOT / part, folder / part, ignore=UNBUILT)
    for part in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / part, folder)
    sources = {path.relative_to(folder / "src").as_posix() for path in (folder / "src").rglob("*.*")}
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, folder], check=True)
    (wheel,) = folder.glob("*.whl")
    assert not sources - set(zipfile.ZipFile(wheel).namelist()), "the wheel lacks some of the package's files"
    return wheel


def set_writable(folder, is_writable):
    for path in [folder, *folder.rglob("*")]:
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | 0o200 if is_writable else path.stat().st_mode & ~0o222)


def train(command, **where):
    done = subprocess.run([*command, "kart", "train", "--epochs=3", "--run=run"], capture_output=True, **where)
    assert done.returncode == 0 and "Compiling" in done.stderr and "Done at epoch 3" in done.stdout, done.stderr


def race(command, **where):
    with subprocess.Popen([*command, "play", "--no-browser", "--port=0"], stderr=subprocess.PIPE, **where) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"main.js" in direct.open(f"http://{address}/").read()
            assert b"WebSocket" in direct.open(f"http://{address}/main.js").read()
            with connect(f"ws://{address}/ws/kart", proxy=None) as socket:
                socket.send(json.dumps({"type": "race", "entries": [{"agent": "champion"}]}))
                while not json.loads(socket.recv(timeout=120)).get("tick"):
                    pass
            with connect(f"ws://{address}/ws/game", proxy=None) as socket:
                socket.send(json.dumps({"type": "open", "example": "snake"}))
                while (message := json.loads(socket.recv(timeout=120)))["type"] != "frame":
                    assert message["type"] != "unplayable", message
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, venv = Path(name), Path(name, "venv")
        subprocess.run([options.python, "-m", "venv", venv], check=True)
        scripts = venv / ("Scripts" if os.name == "nt" else "bin")
        pip = [scripts / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        source = f"git+{ROOT.as_uri()}" if options.git else build_wheel(pip, folder / "source")
        subprocess.run([*pip, "install", "--no-compile", source], check=True)
        set_writable(venv, False)
        environment = os.environ | {"EVOARENA_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": ""}
        try:
            for use in (train, race):
                use([*UNPRIVILEGED, scripts / "evoarena"], cwd=folder, env=environment, text=True)
        finally:
            set_writable(venv, True)
    print("Installed read-only, it trains and races.")


if __name__ == "__main__":
    main()
