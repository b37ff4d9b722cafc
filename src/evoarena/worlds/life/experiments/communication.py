"""The test of whether creatures communicate. Each independently evolved world is one observation.

After Lowe et al. 2019, "On the Pitfalls of Measuring Emergent Communication".
"""

import functools
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evoarena.display import displayed
from evoarena.errors import InputError
from evoarena.evaluators.choosing import open_evaluator
from evoarena.evaluators.evaluator import counting
from evoarena.files import StrPath
from evoarena.intervals import Estimate, difference_estimate, mean_estimate
from evoarena.worlds.life.experiments.comparison import world_seeds
from evoarena.worlds.life.experiments.probes import gains, information_and_influence
from evoarena.worlds.life.experiments.signal_codes import SignalCode, code_of
from evoarena.worlds.life.life_settings import settings_of
from evoarena.worlds.life.life_world import World, simulation_of
from evoarena.worlds.life.simulation import Simulation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENOUGH_WORLDS = 20
_LEAST_BITS, _LEAST_SHARE = 0.01, 0.01  # smaller effects are not counted, however certain

_MEANINGS = {
    "none": "There is no evidence that marks both carry information and are acted on by others.",
    "influence": "Marks carry information and change others' actions, but no gain in descendants was found.",
    "communication": "Marks carry information, others act on it, and both sides leave more descendants for it.",
    "selected communication": "There is communication, and more of it than drift or a world without it would give.",
}


@dataclass(frozen=True)
class Finding:
    """A measure's mean over the worlds. It is `found` if its whole interval is above 0.01 bits or 1%."""

    name: str
    unit: str
    estimate: Estimate
    found: bool


@displayed
@dataclass(frozen=True)
class SignalReport:
    """`verdict` is "none", "influence", "communication" or "selected communication", and `meaning` says it in words.

    `reseeded` is how many of the worlds had collapsed and been seeded again, and `codes` has each world's own code.
    """

    verdict: str
    meaning: str
    worlds: int
    findings: list[Finding]
    reseeded: int = 0
    codes: list[SignalCode] = field(default_factory=list)

    def plot(self, out: StrPath | None = None, *, force: bool = False) -> "Figure":
        """Draw what a mark means and what receivers do about it, and write it as PNG, SVG or PDF if `out` is given."""
        from evoarena.worlds.life.pictures.code_picture import draw_codes

        return draw_codes(self.codes, self.verdict).written(out, force=force)


@dataclass(frozen=True)
class _Job:
    source: World | StrPath | Mapping[str, Any]
    seed: int
    is_control: bool = False


def _stages(source: World | StrPath | Mapping[str, Any], ticks: int) -> Iterator[Simulation]:
    """Give a new world at five stages of its evolution, since idle links come and go and make one look noisy."""
    if not isinstance(source, Mapping):
        yield simulation_of(source)
        return
    world = Simulation(settings_of(source))
    for sixths in range(2, 7):
        while 6 * world.tick < sixths * ticks and not world.is_extinct:
            world.step()
        yield world


def _examine(ticks: int, fork_ticks: int, job: _Job) -> dict[str, Any] | None:
    looks = []
    for world in _stages(job.source, ticks):
        if world.population:
            looks.append(information_and_influence(world.fork(marks="intact") if job.is_control else world, job.seed))
    if not world.population:
        return None
    found = {key: statistics.fmean(look[key] for look in looks) for key in looks[0]}
    if job.is_control:
        return found
    found |= gains(world, fork_ticks, job.seed)
    return {**found, "code": code_of(world, job.seed, found["energy_swapped"]), "is_reseeded": world.reseedings > 0}


def signals(
    worlds: int | Sequence[World | StrPath] = 24,
    *,
    settings: Mapping[str, Any] | None = None,
    ticks: int = 30_000,
    fork_ticks: int = 200,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    on_world: Callable[[int, int], None] | None = None,
) -> SignalReport:
    """Test for communication. `worlds` lists worlds or run folders, or is a number of worlds to evolve.

    New worlds evolve for `ticks` under `settings`, beside as many control worlds that live with swapped marks.
    Selection can be shown only with those controls. Gains are counted after `fork_ticks`. Extinct worlds are left out.
    Raises InputError if fewer than two remain.
    """
    if min(ticks, fork_ticks) < 1:
        raise InputError(f"ticks must be at least 1, not {min(ticks, fork_ticks)}")
    if isinstance(worlds, int):
        base = settings_of(settings or {}).plain()
        jobs = [_Job(base | {"seed": own}, own + 1) for own in world_seeds(seed, "signals", worlds)]
        jobs += [
            _Job(base | {"seed": own, "marks": "swapped"}, own + 1, True)
            for own in world_seeds(seed, "controls", worlds)
        ]
    else:
        jobs = list(map(_Job, worlds, world_seeds(seed, "signals", len(worlds))))
    with open_evaluator(workers, cluster) as evaluator:
        results = evaluator.map(functools.partial(_examine, ticks, fork_ticks), jobs, counting(len(jobs), on_world))
    tested, controls = (
        [r for r, job in zip(results, jobs, strict=True) if r and job.is_control == kind] for kind in (False, True)
    )
    if len(tested) < 2:
        raise InputError(f"only {len(tested)} of the worlds had anyone alive, and an interval needs 2")
    return _judge(tested, controls)


def _judge(tested: list[dict[str, Any]], controls: list[dict[str, Any]]) -> SignalReport:
    findings = []

    def find(name: str, unit: str, estimate: Estimate) -> bool:
        findings.append(Finding(name, unit, estimate, estimate.low > (_LEAST_BITS if unit == "bits" else _LEAST_SHARE)))
        return findings[-1].found

    def each(key: str, worlds: list[dict[str, Any]] = tested) -> list[Any]:
        return [world[key] for world in worlds]

    informs = find("signalling", "bits", mean_estimate(each("signalling")))
    sways = find("listening", "share", mean_estimate(each("listening")))
    gains = [
        find(f"{who} gain over swapped marks", "share", mean_estimate(each(f"{who}_swapped")))
        for who in ("receivers", "senders")
    ]
    for who in ("receivers", "senders"):
        find(f"{who} gain over own marks only", "share", mean_estimate(each(f"{who}_own")))
    find("energy lost to swapped marks", "share", mean_estimate(each("energy_swapped")))
    find("A/A check: gain over the same marks", "share", mean_estimate(each("receivers_again")))
    find("A/A check: energy lost to the same marks", "share", mean_estimate(each("energy_again")))
    beyond_drift = find(
        "signalling beyond spare outputs", "bits", mean_estimate([w["signalling"] - w["spare"] for w in tested])
    )
    beyond_controls = len(controls) > 1 and find(
        "listening beyond control worlds", "share", difference_estimate(each("listening", controls), each("listening"))
    )
    steps = [informs and sways, all(gains), beyond_drift and beyond_controls, False]
    verdict = list(_MEANINGS)[steps.index(False)]
    caution = (
        f" With {len(tested)} worlds, not {ENOUGH_WORLDS}, this is weak evidence."
        if len(tested) < ENOUGH_WORLDS
        else ""
    )
    return SignalReport(
        verdict, _MEANINGS[verdict] + caution, len(tested), findings, sum(each("is_reseeded")), each("code")
    )
