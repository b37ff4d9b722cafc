"""From a command's options to an evaluator."""

from contextlib import AbstractContextManager

from evoarena.errors import needing_extra
from evoarena.evaluators.evaluator import Evaluator
from evoarena.evaluators.processes import Processes
from evoarena.evaluators.threads import Threads


def open_evaluator(
    workers: int | None, cluster: str | None, *, in_processes: bool = False
) -> AbstractContextManager[Evaluator]:
    if cluster is None:
        return Processes(workers) if in_processes else Threads(workers)
    with needing_extra("cluster"):
        from evoarena.evaluators.cluster import Cluster
    return Cluster(cluster, workers)
