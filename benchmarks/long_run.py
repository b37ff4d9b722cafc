"""A run's memory and disk, each minute. Linux only.

python benchmarks/long_run.py life run --for 20m --run runs/soak
"""

import contextlib
import re
import subprocess
import sys
from pathlib import Path


def main() -> None:
    folder = Path(sys.argv[sys.argv.index("--run") + 1])
    with subprocess.Popen([sys.executable, "-m", "evoarena", *sys.argv[1:]], stderr=subprocess.DEVNULL) as run:
        minute = 0
        while run.poll() is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                sys.exit(run.wait(60))
            minute += 1
            memory = int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{run.pid}/status").read_text())[1]) / 1e3
            disk = int(subprocess.run(["du", "-sk", folder], capture_output=True, text=True).stdout.split()[0]) / 1e3
            print(f"minute {minute}: {memory:.0f} MB of memory, {disk:.1f} MB on disk", flush=True)


if __name__ == "__main__":
    main()
