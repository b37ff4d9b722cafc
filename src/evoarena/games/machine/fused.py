"""Setting a round up for driver.py, and calling the driver in strides, between which the work can be cancelled."""

from collections.abc import Sequence

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.forward import memory_rows, plan_of
from evoarena.brains.network import Dense, Network
from evoarena.evaluators import breadcrumbs
from evoarena.evaluators.threads import give_way
from evoarena.games.machine import driver
from evoarena.games.machine.block import new_blocks
from evoarena.games.machine.lane_entries import lane_entry
from evoarena.games.machine.machine_batch import MachineRules
from evoarena.games.moves import controls_of
from evoarena.games.rounds import Contestant, Played, Round, Seated, dice_numbers, lineup
from evoarena.games.spec import RANDOM, Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros, dtype_of

_STRIDE = 4000  # steps of the driver between chances to be interrupted
_MOST_GROUPS = 8  # members that play side by side
_CACHE_BYTES = 32_000  # fewer play side by side if their weights and states would not fit this L1 cache
_NO_NETWORK = Network(1, [Dense(1)])


def play_fused(rules: MachineRules, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
    """Play a round in the driver, or give None if the driver cannot play it.

    The driver cannot play an agent that samples its choices or searches, or opposing networks of different shapes.
    """
    spec = rules.spec
    agents = [one for one in (who, *episodes.opponents) if isinstance(one, Agent)]
    if spec.options and any(one.samples or one.think for one in agents):
        return None
    if len({(one.network, bool(one.outputs)) for one in episodes.opponents if isinstance(one, Agent)}) > 1:
        return None
    played = Played.blank(spec, genomes, episodes)
    for columns in _columns_by_lineup(spec, who, episodes):
        _play(rules, who, genomes, episodes, columns, played)
    is_finite = np.isfinite(played.returns).all(axis=-1)
    played.returns[~is_finite] = np.nan
    return played if is_finite.all() else played.with_notice("act gave a reward that is not finite")


def _slots(spec: Spec, who: Contestant, opponents: Sequence[Contestant], team: int) -> tuple[Seated, ...]:
    seats = lineup(spec, who, opponents, team)
    first = spec.teams.index(team)
    return (*seats[first:], *seats[:first])


def _columns_by_lineup(spec: Spec, who: Contestant, episodes: Round) -> list[np.typing.NDArray[np.int64]]:
    """Group the episodes so that each slot has the same player throughout a group, as the driver requires."""
    teams: dict[tuple[Seated, ...], list[int]] = {}
    for team in np.unique(episodes.teams).tolist():
        teams.setdefault(_slots(spec, who, episodes.opponents, team), []).append(team)
    if len(teams) == 1:
        return [np.arange(len(episodes))]
    return [np.flatnonzero(np.isin(episodes.teams, alike)) for alike in teams.values()]


def _play(
    rules: MachineRules,
    who: Contestant,
    genomes: Floats | None,
    episodes: Round,
    columns: np.typing.NDArray[np.int64],
    played: Played,
) -> None:
    spec = rules.spec
    state_size = len(rules.first_state)
    seated = _slots(spec, who, episodes.opponents, int(episodes.teams[columns[0]]))
    network, weights = _unscaled(who, genomes)
    members = len(played.steps)
    used = weights.nbytes // members + WIDTH * (state_size + spec.players * 4 * plan_of(network).rows)
    groups = max(min(_MOST_GROUPS, _CACHE_BYTES // used, members), 1)
    slots, rival_network, rival_weights = _encoded(spec, seated)
    tested = _networks(network, weights, len(weights) // members, spec.players, groups)
    opponents = _networks(rival_network, rival_weights, 0, spec.players, groups)

    starts = np.zeros(len(columns), dtype_of(driver.Start))
    starts["column"] = columns
    starts["seed"] = episodes.seeds[columns]
    starts["noise"] = episodes.noise[columns]
    starts["seat"] = np.array([*map(spec.teams.index, range(spec.team_count))])[episodes.teams[columns]]
    slots["dice_number"] = dice_numbers(spec.players, 0)

    limit = min(spec.max_steps, episodes.max_steps or spec.max_steps)
    game = driver.Rules(np.array(rules.addresses(lane_entry)), limit, controls_of(spec), rules.first_state)
    blocks = new_blocks(spec, state_size, groups)
    workspace = driver.new_workspace(groups, rules.marker(), members, len(starts))
    results = driver.Results(played.returns, played.steps, played.steps if played.winners is None else played.winners)
    try:
        while not driver.play_round(game, blocks, workspace, slots, tested, opponents, starts, results, _STRIDE):
            give_way()
    except Exception as error:
        group = workspace.progress[0]["group"]
        begun_at = workspace.lanes[group, blocks.current[group, 0]]["begun_at"]
        raise rules.failure(workspace.marker, workspace.marker[breadcrumbs.CALLS] - begun_at, error) from None


def _unscaled(who: Contestant, genomes: Floats | None) -> tuple[Network, Floats]:
    """Give the network with its scaling folded into the weights, and a row of weights for each role of each genome."""
    if isinstance(who, str):
        return _NO_NETWORK, np.zeros((1, _NO_NETWORK.genes), np.float32)
    return who.unscaled_networks(genomes)


def _encoded(spec: Spec, seated: Sequence[Seated]) -> tuple[np.typing.NDArray[np.void], Network, Floats]:
    """Give the slots as the driver reads them, and the network and the weights of the opposing agents."""
    slots = np.zeros(len(seated), dtype_of(driver.SlotPlayer))
    network = _NO_NETWORK
    rivals: list[Floats] = []
    for slot, (who, role, is_tested) in zip(slots, seated, strict=True):
        if isinstance(who, str):
            slot["who"] = driver.RANDOM if who == RANDOM else spec.scripted.index(who)
        elif is_tested:
            slot["who"], slot["network"] = driver.TESTED, role
        else:
            slot["who"], slot["network"] = driver.OPPONENT, len(rivals)
            network, weights = who.unscaled_networks()
            rivals.append(weights[role])
    return slots, network, np.array(rivals or np.zeros((1, network.genes)), np.float32)


def _networks(network: Network, weights: Floats, per_member: int, players: int, groups: int) -> driver.Networks:
    plan = plan_of(network)
    memory = memory_rows(network)
    return driver.Networks(
        plan=plan,
        genomes=weights,
        per_member=per_member,
        values=aligned_zeros((players, groups, plan.rows, WIDTH)),
        chosen=np.zeros(groups, np.int64),
        memory=memory,
        kept=aligned_zeros((groups, len(memory), WIDTH)),
    )
