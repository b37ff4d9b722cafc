"""What Dask adds to an epoch and to a job, against threads in the same run."""

import tempfile
import time

import numpy as np

from evoarena import kart
from evoarena.evaluators.cluster import Cluster

JOBS = 1000


def epoch_seconds(population: int, cluster: str | None) -> float:
    marks: list[float] = []
    with tempfile.TemporaryDirectory() as run:
        settings = {"population_size": population, "validate_every": 1000}
        kart.train(
            run=run, epochs=24, settings=settings, cluster=cluster, on_epoch=lambda p: marks.append(p.row["seconds"])
        )
    return float(np.median(np.diff(marks)))


def main() -> None:
    for population in (96, 960):
        threads, dask = (1000 * epoch_seconds(population, cluster) for cluster in (None, "local"))
        print(f"{population} members: an epoch takes {threads:.0f} ms on threads, {dask:.0f} ms on Dask")
    with Cluster("local", None) as cluster:
        cluster.map(abs, range(10))
        started = time.perf_counter()
        cluster.map(abs, range(JOBS))
        print(f"an empty job takes {1000 * (time.perf_counter() - started) / JOBS:.1f} ms")


if __name__ == "__main__":
    main()
