"""`audit`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains import variants
from evoarena.brains.agent import Agent
from evoarena.brains.sources import AgentSource, load_any_agent
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.games.loading import GameSource, game_of
from evoarena.games.rounds import Numbers, Opponent, Round, episode_seeds
from evoarena.games.runner import Runner, running
from evoarena.games.spec import RANDOM
from evoarena.intervals import Estimate, mean_estimate
from evoarena.kernels.lanes import Floats

_RIVALS, _TRIAL_SHARE = 30, 5
_LEAST_CHANGE = 1e-3
_TOO_EASY, _NOISE = 0.9, 0.1
_RESERVED = "random", "constant", "all senses", "memory"


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@displayed
@dataclass(frozen=True)
class Audit:
    """`results` has each measure of the whole agent, and `losses` what it loses of each without a group or memory."""

    passed: bool
    checks: list[Check]
    results: dict[str, Estimate]
    losses: dict[str, dict[str, Estimate]]


def audit(
    agent: AgentSource,
    *,
    game: GameSource | None = None,
    seed: int = 0,
    workers: int | None = None,
    notify: Notify = log,
) -> Audit:
    """Test an agent on unseen episodes of its own game, or of `game`.

    Any other players are random or, if those are too easy to tell it from its rivals, itself. Raises InputError for
    bad input.
    """
    loaded = load_any_agent(agent)
    with running(game_of(loaded, game, notify), workers, notify) as runner:
        runner.game.check_fits(loaded)
        report = _audit(loaded, runner, seed, RANDOM)
        if report.passed or runner.game.spec.players == 1 or (wins := _win_share(loaded, runner, seed)) < _TOO_EASY:
            return report
        # Games that are all won cannot show how far the agent is ahead of others, or what it loses without a sense.
        notify(f"It wins {wins:.0%} of games against random play, so it is tested against a noisy copy of itself.")
        return _audit(loaded, runner, seed, loaded)


def _win_share(agent: Agent, runner: Runner, seed: int) -> float:
    played = runner.play(agent, runner.fresh_round(seed, "audit opponent", runner.game.audit_episodes))
    return float((played.margins > 0).mean())


def _results(runner: Runner, agents: list[Agent], episodes: Round) -> dict[str, Numbers]:
    """By measure, the one that counts first: a row an agent and a column an episode."""
    genomes = np.array([agent.genome for agent in agents])
    played = runner.play(agents[0], episodes, genomes)
    if np.isnan(played.own).all():
        raise InputError(f"the game failed in every episode: {played.notice}")
    results = played.more or {"return": played.own}
    if runner.game.spec.players > 1:
        results = {"margin": played.margins, "wins": played.points} | results
    return {name: np.nan_to_num(table, nan=np.nanmin(table)) for name, table in results.items()}  # a failure is worst


def _audit(agent: Agent, runner: Runner, seed: int, opponent: Opponent) -> Audit:
    game, rng = runner.game, seeds.stream(seed, "audit")

    def episodes(purpose: str, count: int) -> Round:
        return Round.of(episode_seeds(seed, purpose, count), [opponent] * (game.spec.players - 1), _NOISE)

    # Rivals are picked on other episodes than they are judged on, so that their luck does not count.
    rivals = [
        *(variants.random_twin(agent, rng) for _ in range(_RIVALS)),
        *variants.constant_twins(agent, _RIVALS, rng),
    ]
    trial = _results(runner, rivals, episodes("audit trial", game.audit_episodes // _TRIAL_SHARE))
    randoms, constants = next(iter(trial.values())).mean(axis=1).reshape(2, -1)
    others = {
        "random": rivals[np.argsort(randoms)[-1 - _RIVALS // 10]],
        "constant": rivals[_RIVALS + constants.argmax()],
        "all senses": variants.blinded(agent),
        **{
            f"sense '{group}'" if group in _RESERVED else group: variants.blinded(agent, senses)
            for group, senses in game.spec.groups.items()
        },
        **({"memory": variants.amnesic(agent)} if agent.network.program.memory else {}),
    }
    results = _results(runner, [agent, *others.values()], episodes("audit", game.audit_episodes))
    losses = {
        name: {measure: mean_estimate((table[0] - table[row]).tolist()) for measure, table in results.items()}
        for row, name in enumerate(others, 1)
    }
    main = next(iter(results))
    senses = np.concatenate(runner.each("sensed", agent, jobs=episode_seeds(seed, "audit", 4).tolist()))
    if not len(senses):
        raise InputError("the game failed in every episode that was watched")

    def beats(name: str, rival: str, whom: str, margin: float = 0.0) -> Check:
        needed = f", where {margin:.2g} is needed" if margin else ""
        return Check(
            name, losses[rival][main].low > margin, f"{main} is {losses[rival][main]:+.3g} over {whom}{needed}"
        )

    # One random genome in ten beats that rival too, but hardly by as much as the rival beats the median.
    luck = max(float(np.sort(randoms)[-1 - _RIVALS // 10] - np.median(randoms)), game.least_gain)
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
