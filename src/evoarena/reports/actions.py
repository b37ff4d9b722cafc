"""How much the agent uses each action, and what it loses without it."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.controls import spans
from evoarena.brains.network import CellChoice
from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Numbers, Round
from evoarena.games.spec import RANDOM
from evoarena.intervals import Estimate, clustered_share
from evoarena.kernels.lanes import Floats
from evoarena.matches.playing import play_plainly
from evoarena.reports.results import ActionFigures, Finding
from evoarena.reports.trial import Trial, estimate

_MOST_OPTIONS = 16
_MOST_EPISODES = 2000
_FAR = 1e4  # a bias that outweighs all else
_DOMINANT = 0.8
_UNUSED = 0.02
_LEAST_CHANCES = 300
_SLIGHT, _NOTHING = 0.15, 0.02  # a slight and a negligible cost, as shares of the agent's lead over random play
_DOMINANT_ADVICE = "Make it cost more, or give it a counter, so that the other options are sometimes the better ones."
_UNUSED_ADVICE = (
    "Make it stronger or cheaper, or remove it. If it should pay, check its rule, and that the agent can sense when."
)


def _usage(game: Game, agent: Agent, episodes: Round) -> Numbers:
    """Count how often each output was taken and how often it was offered, each as [episode, network, output].

    For a continuous value, "taken" adds up its distance from the middle of its range, from 0 to 1.
    """
    spec = game.spec
    counts = np.zeros((2, len(episodes), max(len(agent.roles), 1), len(spec.outputs)))
    networks = np.array(
        [(*agent.roles, role).index(role) for role in spec.roles] if agent.roles else [0] * spec.players
    )
    is_trained = networks < counts.shape[2]

    def watch(batch: Batch, jobs: Indices) -> None:
        places, seats = np.nonzero(batch.acting & is_trained & (episodes.teams[jobs, None] == spec.teams))
        actions = batch.actions[places, seats]
        legal = batch.legal()[places, seats]
        found = np.ones((2, len(places), len(spec.outputs)))
        for action, ((own, flags), (low, high)) in enumerate(zip(spans(spec.actions), spec.ranges, strict=True)):
            if flags:
                found[1, :, own] = legal[:, flags] & (legal[:, flags].sum(axis=1, keepdims=True) > 1)
                found[0, :, own] = found[1, :, own] * (actions[:, action, None] == np.arange(own.stop - own.start))
            else:
                low, high = (low, high) if np.isfinite(high - low) else (-1, 1)
                found[0, :, own.start] = np.abs((2 * actions[:, action] - low - high) / (high - low)).clip(max=1)
        for table, own_counts in zip(counts, found, strict=True):
            np.add.at(table, (jobs[places], networks[seats]), own_counts)

    play_plainly(game, agent, None, episodes, watch)
    return counts


def _variant(policy: Agent, network: int, output: int, bias: float) -> Floats:
    """The genome in which one output of one network is fixed at that bias."""
    genomes = policy.genome.reshape(-1, policy.network.genes).copy()
    last = policy.network.matrices(genomes[network])[-1]
    last[:, output] = 0
    last[-1, output] = bias
    return genomes.ravel()


class _Use(NamedTuple):
    """One output's use. `chances` is the number of decisions that offered it.

    `force_cost` is what the agent loses by always taking the option, and `lead` is the agent's lead over random play.
    """

    figures: ActionFigures
    chances: float
    force_cost: Estimate | None
    lead: float


def uses(trial: Trial) -> Iterator[_Use]:
    """Measure each output's use in self-play and against random play, which reaches positions that self-play avoids."""
    agent = trial.agent
    spec = trial.spec
    count = min(trial.count(agent, 1 / 4), _MOST_EPISODES)
    opponents: list[Contestant] = [agent, *[RANDOM] * (spec.team_count > 1)]
    rounds = [trial.varied_round("actions", count, trial.teams, opponent) for opponent in opponents]
    taken, offered = np.concatenate(trial.runner.each(_usage, [(agent, episodes) for episodes in rounds]), axis=1)
    is_option = [flags is not None for own, flags in spans(spec.actions) for _ in range(own.start, own.stop)]
    can_ban = not isinstance(agent.network.layers[-1], CellChoice)
    few = [
        n for own, _ in spans(spec.actions) if own.stop - own.start <= _MOST_OPTIONS for n in range(own.start, own.stop)
    ]
    if len(few) < len(spec.outputs) or not can_ban:
        trial.notes.append(
            f"Of a choice with over {_MOST_OPTIONS} options or of a grid's cells, only the shares are measured."
        )
    if agent.think and few and can_ban:
        trial.notes.append("What a ban costs is measured with the agent's policy, without its search.")
    for network, role in enumerate(agent.roles or [None]):
        totals = offered[:, network].sum(axis=0)
        shares = {
            output: clustered_share(taken[rows, network, output].tolist(), offered[rows, network, output].tolist())
            for output in np.flatnonzero(totals).tolist()
            if (rows := offered[:, network, output] > 0).any()
        }
        tested = [output for output in few if output in shares and can_ban]
        forced = [output for output in tested if is_option[output] and shares[output].low > _DOMINANT]
        variants = [(output, -_FAR * is_option[output]) for output in tested] + [(output, _FAR) for output in forced]
        costs, lead = _costs(trial, network, role, variants)
        for output, share in shares.items():
            name = role if len(agent.roles) > 1 else None
            ban_cost = costs.get((output, -_FAR * is_option[output]))
            figures = ActionFigures(spec.outputs[output], name, is_option[output], share, ban_cost)
            yield _Use(figures, float(totals[output]), costs.get((output, _FAR)), lead)


def _costs(
    trial: Trial, network: int, role: str | None, variants: list[tuple[int, float]]
) -> tuple[dict[tuple[int, float], Estimate], float]:
    """Return what each variant loses compared with the intact policy, and that policy's lead over random play."""
    if not variants:
        return {}, 0.0
    policy = trial.agent.thinking(0)
    teams = [team for team in trial.teams if role is None or role in trial.spec.roles_of(team)]
    count = min(trial.count(policy, 2 / (2 + len(variants))), 10 * _MOST_EPISODES)
    episodes = trial.varied_round("bans", count, teams, dataclasses.replace(policy))
    genomes = np.array([policy.genome, *(_variant(policy, network, *variant) for variant in variants)])
    whole, *others = trial.by_start(trial.scores(trial.runner.play(policy, episodes, genomes)), episodes)
    lead = float(whole.mean() - trial.scores(trial.runner.play(RANDOM, episodes)).mean())
    costs = {variant: estimate(whole - own) for variant, own in zip(variants, others, strict=True)}
    for (output, bias), cost in costs.items():
        if bias and trial.spec.is_contest and cost.low == cost.high:  # no spread was seen: the rule of three
            margin = min(3 / len(whole), 1)
            costs[output, bias] = Estimate(cost.value, max(cost.value - margin, -1), min(cost.value + margin, 1))
    return costs, lead


def action_findings(trial: Trial, found: list[_Use]) -> Iterator[Finding]:
    """Yield the dominant and the unused actions. An agent that is no better than random play gets no findings."""
    style = ".0%" if trial.spec.is_contest else ".3g"
    dominant = [use for use in found if use.force_cost and use.force_cost.value < _SLIGHT * use.lead > 0]
    settled = {(use.figures.role, use.figures.name.rpartition("=")[0]) for use in dominant}
    for use in found:
        one = use.figures
        cost = use.figures.ban_cost
        subject = f"{one.name} for the {one.role}" if one.role else one.name
        if use in dominant:
            text = (
                f"'{subject}' is taken in {one.share:.0%} of the decisions that allow it, and always taking it loses "
                f"only {use.force_cost:{style}} of the {trial.measure}."
            )
            yield Finding("dominant_action", subject, one.share, text, _DOMINANT_ADVICE)
        elif (
            cost is None
            or use.lead <= 0
            or use.chances < _LEAST_CHANCES
            or (one.role, one.name.rpartition("=")[0]) in settled
        ):
            continue
        elif one.is_option and one.share.high < _UNUSED and cost.low < _NOTHING * use.lead:
            text = f"'{subject}' is taken in only {one.share:.1%} of the decisions that allow it."
            yield Finding("unused_action", subject, one.share, text, _UNUSED_ADVICE)
        elif not one.is_option and max(cost.high, -cost.low) < _NOTHING * use.lead:
            text = (
                f"'{subject}' makes no difference: held at its middle, it loses {cost:{style}} of the {trial.measure}."
            )
            yield Finding("unused_action", subject, cost, text, _UNUSED_ADVICE)
