"""The share of a core that the viewer's server takes for eight karts and the mind stream. Linux only."""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browsing import Client, Server

from evoarena import kart

SECONDS = 15


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    with tempfile.TemporaryDirectory() as runs, Server("--runs", runs) as server:
        kart.train(preset="classic", epochs=1, run=Path(runs, "classic"))
        for name, entry in {"30 decisions": {"agent": "champion"}, "60 decisions": {"run": "classic"}}.items():
            with Client(server, "kart") as client:
                client.send("race", entries=[entry] * 8)
                client.send("watch", kart=0, mind=True)
                first = client.next("frame", where=lambda frame: frame["mind"])["tick"]
                started, used = time.monotonic(), processor_seconds(server.process.pid)
                while (seconds := time.monotonic() - started) < SECONDS:
                    last = client.next("frame")["tick"]
                share = (processor_seconds(server.process.pid) - used) / seconds
            print(f"{name} a second: {(last - first) / seconds:.1f} steps a second on {share:.1%} of a core")


if __name__ == "__main__":
    main()
