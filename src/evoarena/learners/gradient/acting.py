"""The kernels of a rollout: drawing decisions, crediting rewards to them, and estimating their advantages."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.games.batch import Indices
from evoarena.games.rounds import Numbers
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, keyed, uniform
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.learners.gradient.backprop import forward_tile
from evoarena.learners.gradient.objective import softmax
from evoarena.learners.gradient.samples import (
    ADVANTAGE,
    IS_LAST,
    LOG_CHANCE,
    REWARD,
    SENSES,
    TARGET,
    VALUE,
    Model,
    first_drawn,
    first_flag,
    load_notes,
    load_senses,
    log_deviation_of,
)
from evoarena.learners.gradient.tiles import TILE, vectors_for

RETURN, EPISODES = range(2)


class Tracks(NamedTuple):
    """The decisions of every seat of a batch in a rollout. A track is the sequence of one seat's decisions."""

    roles: Indices  # by track: the role that learns from it, or −1 for an opponent's seat
    samples: Floats
    lengths: Indices  # by track
    dice: Dice  # by track
    chosen: Indices  # scratch space, with room for the index of every sample
    results: NDArray[np.float64]  # by track: the sum of its team's RETURN, and the number of finished EPISODES
    seeds: Dice  # by episode: the dice from which its next seed comes


class BatchView(NamedTuple):
    """The tables of a batch that a decision needs.

    The critic senses how near the step limit is, as exp((steps − max_steps) / horizon).
    """

    acting: NDArray[np.bool_]
    senses: Floats
    legal: NDArray[np.bool_]
    steps: Indices
    actions: Floats
    max_steps: int
    horizon: float


@inlined
def _row(tracks: Tracks, track: int, index: int) -> int:
    """Give the row of a track's decision in `samples`. Rows are ordered by index, to suit the CPU's caches."""
    return index * len(tracks.roles) + track


@inlined
def _normal(dice: Dice) -> np.float32:
    """Draw from the standard normal distribution, by the Box–Muller transform."""
    radius = np.sqrt(np.float32(-2) * np.log(np.float32(1 - uniform(dice))))
    return np.float32(radius * np.cos(np.float32(2 * math.pi * uniform(dice))))


@inlined
def _draw(policy: Model, column: int, dice: Dice, sample: Floats, actions: Floats) -> None:
    """Draw one seat's actions from its column of the tile, after `softmax`. Note them and their chance in `sample`."""
    outputs, chances = policy.tape.table, policy.tape.gradient_table
    log_chance = np.float32(0)
    output = np.uint64(policy.tape.output)
    for action in range(len(policy.controls)):
        control = policy.controls[action]
        if control.options:
            left = np.float32(uniform(dice))
            taken = 0
            for option in range(control.options):
                chance = chances[output + np.uint64(option), column]
                taken = option if (left >= 0) & (chance > 0) else taken
                left -= chance
            log_chance += outputs[output + np.uint64(taken), column]
            sample[first_drawn(policy) + action] = actions[action] = taken
        else:
            log_deviation = log_deviation_of(policy, action)
            distance = _normal(dice)
            drawn = outputs[output, column] + np.exp(log_deviation) * distance
            sample[first_drawn(policy) + action] = drawn
            log_chance -= np.float32(0.5) * distance * distance + log_deviation
            half = (control.high - control.low) / 2
            taken_value = control.low + half * (1 + np.tanh(drawn)) if math.isfinite(half) else drawn
            actions[action] = min(max(taken_value, control.low), control.high)
        output += np.uint64(max(control.options, 1))
    sample[LOG_CHANCE] = log_chance


@inlined
def _note(model: Model, view: BatchView, episode: int, seat: int, sample: Floats) -> None:
    """Begin a sample with the seat's senses and legal options. A choice with no legal option gets its first."""
    senses = view.senses[episode, seat]
    legal = view.legal[episode, seat]
    sample[REWARD] = sample[IS_LAST] = 0
    for sense in range(len(senses)):
        sample[np.uint64(SENSES + sense)] = senses[sense]
    sample[SENSES + len(senses)] = np.exp(np.float32((view.steps[episode] - view.max_steps) / view.horizon))
    flags = sample[first_flag(model) :]
    flag = 0
    for action in range(len(model.controls)):
        allowed = 0
        for option in range(flag, flag + model.controls[action].options):
            flags[option] = legal[option]
            allowed += legal[option]
        if model.controls[action].options and not allowed:
            flags[flag] = 1
        flag += model.controls[action].options


@inlined
def _softmax_of_choices(policy: Model, count: int) -> None:
    for vector in range(-(-count // WIDTH)):
        output, flag = policy.tape.output, first_flag(policy)
        for action in range(len(policy.controls)):
            options = policy.controls[action].options
            softmax(policy, output, flag, options, vector)
            output += max(options, 1)
            flag += options


@inlined
def _note_magnet(policy: Model, column: int, sample: Floats) -> None:
    output, flag = policy.tape.output, first_flag(policy)
    for action in range(len(policy.controls)):
        options = policy.controls[action].options
        for option in range(options):
            sample[flag + option] *= 1 - min(policy.tape.table[output + option, column], 0)
        output += max(options, 1)
        flag += options


@entry_point
def decide(policy: Model, magnet: Floats, role: int, tracks: Tracks, view: BatchView) -> None:
    """Decide for each acting seat of the role: add a sample to its track, and write its actions.

    `magnet` is a genome that the policy is drawn towards, or is empty.
    """
    players = view.acting.shape[1]
    count = 0
    for episode in range(len(view.acting)):
        for seat in range(players):
            track = episode * players + seat
            if view.acting[episode, seat] and tracks.roles[track] == role:
                tracks.chosen[count] = _row(tracks, track, tracks.lengths[track])
                _note(policy, view, episode, seat, tracks.samples[tracks.chosen[count]])
                tracks.lengths[track] += 1
                count += 1
    for first in range(0, count, TILE):
        tile = tracks.chosen[first : min(first + TILE, count)]
        load_senses(policy, tracks.samples, tile)
        load_notes(policy, tracks.samples, tile, first_flag(policy), tracks.samples.shape[1])
        if len(magnet):
            forward_tile(policy.tape, magnet, vectors_for(len(tile)))
            _softmax_of_choices(policy, len(tile))
            for column in range(len(tile)):
                _note_magnet(policy, column, tracks.samples[tile[column]])
        forward_tile(policy.tape, policy.weights, vectors_for(len(tile)))
        _softmax_of_choices(policy, len(tile))
        for column in range(len(tile)):
            track = np.uint32(tile[column]) % np.uint32(len(tracks.roles))
            actions = view.actions[track // np.uint32(players), track % np.uint32(players)]
            _draw(policy, column, tracks.dice[track:], tracks.samples[tile[column]], actions)


@entry_point
def credit(
    tracks: Tracks,
    teams: Indices,
    team_spirit: float,
    rewards: NDArray[np.float64],
    returns: NDArray[np.float64],
    is_over: NDArray[np.bool_],
    seeds: Indices,
) -> int:
    """Add each seat's reward for a step to its latest decision, and close the episodes that are over.

    A seat gets `team_spirit × its team's mean reward + (1 − team_spirit) × its own`. Gives the number of episodes that
    are over. They are listed in `tracks.chosen`, with their next seeds in `seeds`.
    """
    players = len(teams)
    count = 0
    for episode in range(len(is_over)):
        for seat in range(players):
            track = episode * players + seat
            if tracks.roles[track] < 0:
                continue
            reward = total = members = 0.0
            for other in range(players):
                if teams[other] == teams[seat]:
                    reward += rewards[episode, other]
                    total += returns[episode, other]
                    members += 1
            if tracks.lengths[track]:
                latest = tracks.samples[_row(tracks, track, tracks.lengths[track] - 1)]
                if not latest[IS_LAST]:
                    latest[REWARD] += team_spirit * reward / members + (1 - team_spirit) * rewards[episode, seat]
                    latest[IS_LAST] = is_over[episode]
            if is_over[episode] and math.isfinite(total):
                tracks.results[track, RETURN] += total / members
                tracks.results[track, EPISODES] += 1
        if is_over[episode]:
            tracks.chosen[count] = episode
            tracks.seeds[episode] = keyed(tracks.seeds[episode], 0)
            seeds[count] = tracks.seeds[episode] >> np.uint64(33)
            count += 1
    return count


@entry_point
def estimate(critic: Model, scale: Numbers, role: int, tracks: Tracks, discount: float, gae_lambda: float) -> int:
    """Compute advantages by GAE, list the role's finished samples in `tracks.chosen`, and give their number.

    A value is `scale[0] + scale[1] × the critic's output`. A track's last decision is not finished if its episode goes
    on. That decision's value then stands for all the rewards to come.
    """
    samples = tracks.samples
    count = 0
    for index in range(len(samples) // len(tracks.roles)):
        for track in range(len(tracks.roles)):
            if tracks.roles[track] == role and index < tracks.lengths[track]:
                tracks.chosen[count] = _row(tracks, track, index)
                count += 1
    for first in range(0, count, TILE):
        tile = tracks.chosen[first : min(first + TILE, count)]
        load_senses(critic, samples, tile)
        forward_tile(critic.tape, critic.weights, vectors_for(len(tile)))
        for column in range(len(tile)):
            samples[tile[column], VALUE] = scale[0] + scale[1] * critic.tape.table[critic.tape.output, column]
    count = 0
    for track in range(len(tracks.roles)):
        length = tracks.lengths[track]
        if tracks.roles[track] != role or length == 0:
            continue
        last = samples[_row(tracks, track, length - 1)]
        finished = length - (last[IS_LAST] == 0)
        later_value = last[VALUE]
        advantage = 0.0
        for index in range(finished - 1, -1, -1):
            tracks.chosen[count + index] = _row(tracks, track, index)
            own = samples[_row(tracks, track, index)]
            weight = discount * (1 - own[IS_LAST])
            advantage = own[REWARD] + weight * (later_value + gae_lambda * advantage) - own[VALUE]
            later_value = own[VALUE]
            own[ADVANTAGE] = advantage
            own[TARGET] = advantage + later_value
        count += finished
    return count


@entry_point
def carry_over(tracks: Tracks) -> None:
    """Empty the tracks for the next rollout. A decision that is not finished stays, as the first of its track."""
    for track in range(len(tracks.roles)):
        if tracks.lengths[track]:
            last = tracks.samples[_row(tracks, track, tracks.lengths[track] - 1)]
            first = tracks.samples[_row(tracks, track, 0)]
            tracks.lengths[track] = last[IS_LAST] == 0
            for column in range(len(last)):
                first[column] = last[column]
