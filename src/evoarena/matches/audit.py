"""`audit`: showing that an agent has really learned something."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains import variants
from evoarena.brains.agent import Agent
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.games.loading import GameSource, game_of
from evoarena.games.rounds import Contestant, Numbers, Round, episode_seeds, teams_of
from evoarena.games.spec import RANDOM, Spec
from evoarena.intervals import Estimate, mean_estimate
from evoarena.kernels.lanes import Floats
from evoarena.matches.runner import Runner, running
from evoarena.runs.agents import AgentSource, load_any_agent

_RIVALS = 30  # random networks, and as many constant players
_TRIAL_DIVISOR = 5  # rivals are picked on a fifth as many episodes as the test has
_MOST_OF_ROOM = 0.7  # the required lead is at most this share of the gap from the random rival to the best result
_LEAST_CHANGE = 1e-3
_TOO_EASY = 0.9  # from this share of wins on, random play is too easy an opponent
_NOISE = 0.1  # the share of the opponent's moves that are random
_RESERVED = "random", "constant", "all senses", "memory"


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@displayed
@dataclass(frozen=True)
class Audit:
    """The result of `audit`.

    `results` has the intact agent's figure for each measure, such as its return. `losses[name][measure]` is what the
    agent loses without that group of senses, or without its memory.

    `opponent` played the other teams. It is "random", "itself" (with a tenth of its moves at random), or the names of
    the agent's stand-ins.
    """

    passed: bool
    checks: list[Check]
    results: dict[str, Estimate]
    losses: dict[str, dict[str, Estimate]]
    opponent: str | None = None


def audit(
    agent: AgentSource,
    *,
    game: GameSource | None = None,
    seed: int = 0,
    workers: int | None = None,
    notify: Notify = log,
) -> Audit:
    """Test whether an agent has really learned, on unseen episodes of its own game or of `game`.

    The opponent is chosen first, on separate episodes, and the result names it. In a game that nobody wins, each team's
    roles are tested by themselves, and the names of their checks and results begin with the roles' names. Raises
    InputError for bad input.
    """
    loaded = load_any_agent(agent)
    if loaded.think > 1:
        notify("It is tested with a search of one move, so that its weights count and not its search.")
        loaded = loaded.thinking(1)
    with running(game_of(loaded, game, notify), loaded, workers, notify) as runner:
        spec = runner.game.spec
        opponent = _opponent(loaded, runner, seed, notify)
        teams = teams_of(spec, loaded)
        sides = spec.sides(teams) if not spec.is_contest and len(spec.sides(teams)) > 1 else {(): teams}
        parts = {roles: _audit(loaded, runner, seed, opponent, side) for roles, side in sides.items()}
    report = Audit(all(part.passed for part in parts.values()), [], {}, {}, _name(opponent, loaded, spec))
    for roles, part in parts.items():
        prefix = f"{' and '.join(roles)}: " if roles else ""
        report.checks.extend(dataclasses.replace(check, name=prefix + check.name) for check in part.checks)
        report.results.update({prefix + measure: value for measure, value in part.results.items()})
        for name, loss in part.losses.items():
            report.losses.setdefault(name, {}).update({prefix + measure: value for measure, value in loss.items()})
    return report


def _opponent(agent: Agent, runner: Runner, seed: int, notify: Notify) -> Contestant:
    """Choose random play, unless that is too easy, nobody wins, or the agent has stand-ins. Then choose the agent."""
    spec = runner.game.spec
    if agent.stand_ins or spec.team_count == 1:
        return agent
    if spec.is_contest:
        played = runner.play(agent, runner.fresh_round(agent, seed, "audit opponent", runner.game.audit_episodes))
        if (wins := float((played.outcomes > 0).mean())) < _TOO_EASY:
            return RANDOM
        notify(f"It wins {wins:.0%} of games against random play, so it is tested against a noisy copy of itself.")
    return agent


def _name(opponent: Contestant, agent: Agent, spec: Spec) -> str | None:
    if spec.team_count == 1:
        return None
    if isinstance(opponent, str):
        return opponent
    return ", ".join(dict.fromkeys(agent.stand_ins.values())) if len(teams_of(spec, agent)) == 1 else "itself"


def _results(runner: Runner, agents: list[Agent], episodes: Round) -> dict[str, Numbers]:
    """Return a table [agent, start] of mean results for each measure. The first measure decides the audit."""
    played = runner.play(agents[0], episodes, np.array([agent.genome for agent in agents]))
    if np.isnan(played.own).all():
        raise InputError(f"the game failed in every episode: {played.notice}")
    results = played.more or {"return": played.own}
    if runner.game.spec.is_contest:
        contest = {"margin": played.margins, "wins": played.points}
        results = (contest if played.winners is None else dict(reversed(contest.items()))) | results
    per_start = len(np.unique(episodes.teams))
    return {  # a failure counts as the worst result
        name: np.nan_to_num(table, nan=np.nanmin(table)).reshape(len(agents), -1, per_start).mean(axis=2)
        for name, table in results.items()
    }


def _audit(agent: Agent, runner: Runner, seed: int, opponent: Contestant, teams: list[int]) -> Audit:
    """Test the agent in those teams."""
    game = runner.game
    rng = seeds.stream(seed, "audit")

    def episodes(purpose: str, count: int) -> Round:
        starts = episode_seeds(seed, purpose, max(count // len(teams), 2) * len(teams))
        return Round.of(starts, [opponent] * (game.spec.team_count - 1), _NOISE, teams)

    # Rivals are picked on other episodes than they are judged on, so that their luck does not count.
    rivals = [
        *(variants.random_twin(agent, rng) for _ in range(_RIVALS)),
        *variants.constant_twins(agent, _RIVALS, rng),
    ]
    trial = _results(runner, rivals, episodes("audit trial", game.audit_episodes // _TRIAL_DIVISOR))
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
    if not (traces := runner.traces(agent, episodes("audit", 4))):
        raise InputError("the game failed in every episode that was watched")
    roles = np.repeat(
        [game.spec.roles[one.seat] if agent.roles else "" for one in traces], [len(one.senses) for one in traces]
    )
    senses = np.concatenate([one.senses for one in traces])

    def beats(name: str, rival: str, whom: str, margin: float = 0.0) -> Check:
        needed = f", where {margin:.2g} is needed" if margin else ""
        return Check(
            name, losses[rival][main].low > margin, f"{main} is {losses[rival][main]:+.3g} over {whom}{needed}"
        )

    # One random genome in ten beats the random rival by luck, so require as large a lead as it has over the median.
    luck = float(np.sort(randoms)[-1 - _RIVALS // 10] - np.median(randoms))
    # Where results have a ceiling, such a lead may be impossible. Coming near the best result seen is then enough.
    room = max(trial[main].max(), results[main].max()) - results[main][1].mean()
    luck = max(min(luck, _MOST_OF_ROOM * float(room)), game.least_gain)
    changes = [_changes(agent.role(role), senses[roles == role], rng) for role in np.unique(roles).tolist()]
    by_senses, by_weights = np.min(changes, axis=0)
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


def _changes(agent: Agent, senses: Floats, rng: np.random.Generator) -> tuple[float, float]:
    """How far an output moves on average when the rows of senses are shuffled, and when the weights are shaken."""
    usual = _outputs(agent, senses)
    shuffled = _outputs(agent, rng.permutation(senses))
    shaken = _outputs(variants.shaken(agent, rng), senses)
    return float(np.abs(usual - shuffled).mean()), float(np.abs(usual - shaken).mean())


def _outputs(agent: Agent, senses: Floats) -> NDArray[np.float32]:
    brain = agent.brain()
    return np.array([brain.step(row) for row in senses])
