"""`audit`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.network import Lstm
from evoarena.errors import InputError
from evoarena.evaluators.base import Evaluator
from evoarena.evaluators.choosing import open_evaluator
from evoarena.interop.audit import variants
from evoarena.interop.audit.subjects import GymSubject, KartSubject, Subject
from evoarena.intervals import Estimate, mean_estimate
from evoarena.kernels.lanes import Floats
from evoarena.worlds.kart.drivers import AgentSource, load_any_agent

_EPISODES, _TRIAL_EPISODES, _RIVALS = 40, 8, 30
_LEAST_CHANGE = 1e-3
_SUBJECTS: dict[str, Callable[[Agent, Evaluator, int], Subject]] = {"kart": KartSubject, "gym": GymSubject}


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class Audit:
    """`results` has each measure of the whole agent, and `losses` what it loses of each without a group or memory."""

    passed: bool
    checks: list[Check]
    results: dict[str, Estimate]
    losses: dict[str, dict[str, Estimate]]


def audit(agent: AgentSource, *, seed: int = 0, workers: int | None = None) -> Audit:
    """Test a kart or Gymnasium agent on unseen scenarios. Raises InputError for any other."""
    loaded = load_any_agent(agent)
    if loaded.world not in _SUBJECTS:
        raise InputError(f"only kart and Gymnasium agents can be audited, and this is of the world '{loaded.world}'")
    with open_evaluator(workers, None, for_python=loaded.world == "gym") as evaluator:
        return _audit(loaded, _SUBJECTS[loaded.world](loaded, evaluator, seed), seeds.stream(seed, "audit"))


def _audit(agent: Agent, subject: Subject, rng: np.random.Generator) -> Audit:
    # Rivals are picked on other episodes than they are judged on, so that their luck does not count.
    rivals = [
        *(variants.random_twin(agent, rng) for _ in range(_RIVALS)),
        *variants.constant_twins(agent, _RIVALS, rng),
    ]
    randoms, constants = (
        next(iter(subject.results(rivals, "audit trial", _TRIAL_EPISODES).values())).mean(axis=1).reshape(2, -1)
    )
    others = {
        "random": rivals[np.argsort(randoms)[-1 - _RIVALS // 10]],
        "constant": rivals[_RIVALS + constants.argmax()],
        "all senses": variants.blinded(agent, range(len(agent.senses))),
        **{group: variants.blinded(agent, senses) for group, senses in subject.groups.items()},
        **(
            {"memory": variants.amnesic(agent)}
            if any(isinstance(layer, Lstm) for layer in agent.network.layers)
            else {}
        ),
    }
    results = subject.results([agent, *others.values()], "audit", _EPISODES)
    losses = {
        name: {measure: mean_estimate((table[0] - table[row]).tolist()) for measure, table in results.items()}
        for row, name in enumerate(others, 1)
    }
    main, senses = next(iter(results)), subject.senses()

    def beats(name: str, rival: str, whom: str, margin: float = 0.0) -> Check:
        needed = f", where {margin:.2g} is needed" if margin else ""
        return Check(
            name, losses[rival][main].low > margin, f"{main} is {losses[rival][main]:+.3g} over {whom}{needed}"
        )

    # One random genome in ten beats that rival too, but hardly by as much as the rival beats the median.
    luck = max(float(np.sort(randoms)[-1 - _RIVALS // 10] - np.median(randoms)), subject.least_gain)
    usual = _outputs(agent, senses)
    by_senses, by_weights = (
        np.abs(usual - other).mean()
        for other in (_outputs(agent, rng.permutation(senses)), _outputs(variants.shaken(agent, rng), senses))
    )
    checks = [
        Check(
            "actions depend on the senses",
            bool(by_senses > _LEAST_CHANGE),
            f"shuffling them moves an action by {by_senses:.2g}",
        ),
        Check(
            "actions depend on the weights",
            bool(by_weights > _LEAST_CHANGE),
            f"shaking them moves an action by {by_weights:.2g}",
        ),
        beats("beats random genomes", "random", f"one that beats nine in ten of {_RIVALS}", luck),
        beats("beats constant actions", "constant", f"the best of {_RIVALS}"),
        beats("gains from its senses", "all senses", "itself without any"),
    ]
    own = {measure: mean_estimate(table[0].tolist()) for measure, table in results.items()}
    ablations = {name: loss for name, loss in losses.items() if name not in ("random", "constant")}
    return Audit(all(check.passed for check in checks), checks, own, ablations)


def _outputs(agent: Agent, senses: Floats) -> NDArray[np.float32]:
    brain = agent.brain()
    return np.array([brain.step(row) for row in senses])
