"""The kernels of a rollout: drawing decisions, crediting rewards to them, and estimating their advantages."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, keyed, uniform
from evoarena.kernels.lanes import Floats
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
    load_tile,
)
from evoarena.learners.gradient.tiles import TILE, vectors_for

Indices = NDArray[np.int64]
RETURN, EPISODES = range(2)


class Tracks(NamedTuple):
    """The decisions of every seat of a batch in a rollout. A track is one seat's, and has `room` rows of `samples`."""

    roles: Indices  # by track: the role that is learned there, or −1
    samples: Floats
    room: int
    lengths: Indices  # by track
    dice: Dice  # by track
    chosen: Indices  # room for a number for each sample
    results: NDArray[np.float64]  # by track: the sum of its team's RETURN in finished episodes, and their number
    seeds: Dice  # by episode: the dice from which its next seed comes


class Moment(NamedTuple):
    """The tables of a batch that a decision needs. Steps left are measured against `horizon`."""

    acting: NDArray[np.bool_]
    senses: Floats
    legal: NDArray[np.bool_]
    steps: Indices
    actions: Floats
    max_steps: int
    horizon: float


@inlined
def _normal(dice: Dice) -> float:
    """By Box and Muller."""
    return math.sqrt(-2 * math.log(1 - uniform(dice))) * math.cos(np.float32(2 * math.pi * uniform(dice)))


@inlined
def _draw(model: Model, column: int, dice: Dice, sample: Floats, actions: Floats) -> None:
    """Draw one seat's actions from the outputs in that column, and note them and their chance in the sample."""
    outputs = model.policy.table[model.policy.output :, column]
    chances = model.policy.gradient_table[model.policy.output :, column]
    log_chance = 0.0
    output, flag = 0, first_flag(model)
    for action in range(len(model.controls)):
        control = model.controls[action]
        if control.options:
            log_total = softmax(outputs[output:], sample[flag : flag + control.options], chances)
            left, taken = uniform(dice), 0
            for option in range(control.options):
                taken = option if left >= 0 and chances[option] > 0 else taken
                left -= chances[option]
            log_chance += outputs[output + taken] - log_total
            sample[first_drawn(model) + action] = actions[action] = taken
        else:
            log_deviation, distance = model.weights[model.first_deviation + action], _normal(dice)
            sample[first_drawn(model) + action] = drawn = np.float32(outputs[output] + np.exp(log_deviation) * distance)
            log_chance -= 0.5 * distance * distance + log_deviation
            half = (control.high - control.low) / 2
            taken_value = control.low + half * (1 + np.tanh(drawn)) if math.isfinite(half) else drawn
            actions[action] = min(max(taken_value, control.low), control.high)
        output += max(control.options, 1)
        flag += control.options
    sample[LOG_CHANCE] = log_chance


@inlined
def _note(model: Model, moment: Moment, episode: int, seat: int, sample: Floats) -> None:
    """Begin a sample with what the seat senses and may do. If no option of a choice is allowed, its first one is."""
    senses, legal = moment.senses[episode, seat], moment.legal[episode, seat]
    sample[REWARD] = sample[IS_LAST] = 0
    for sense in range(len(senses)):
        sample[np.uint64(SENSES + sense)] = senses[sense]
    sample[SENSES + len(senses)] = np.exp(np.float32((moment.steps[episode] - moment.max_steps) / moment.horizon))
    flags, flag = sample[first_flag(model) :], 0
    for action in range(len(model.controls)):
        allowed = 0
        for option in range(flag, flag + model.controls[action].options):
            flags[option] = legal[option]
            allowed += legal[option]
        if model.controls[action].options and not allowed:
            flags[flag] = 1
        flag += model.controls[action].options


@inlined
def _note_magnet(model: Model, column: int, sample: Floats) -> None:
    outputs, flags = model.policy.table[model.policy.output :, column], sample[first_flag(model) :]
    output = flag = 0
    for action in range(len(model.controls)):
        options = model.controls[action].options
        highest = -np.inf
        for option in range(options):
            highest = max(highest, outputs[output + option]) if flags[flag + option] else highest
        for option in range(options):
            flags[flag + option] *= 1 + highest - outputs[output + option]
        output += max(options, 1)
        flag += options


@entry_point
def decide(model: Model, role: int, tracks: Tracks, moment: Moment) -> None:
    """Add a sample to the track of each acting seat of the role, and write its actions."""
    players, count = moment.acting.shape[1], 0
    for episode in range(len(moment.acting)):
        for seat in range(players):
            track = episode * players + seat
            if moment.acting[episode, seat] and tracks.roles[track] == role:
                tracks.chosen[count] = track * tracks.room + tracks.lengths[track]
                _note(model, moment, episode, seat, tracks.samples[tracks.chosen[count]])
                tracks.lengths[track] += 1
                count += 1
    for first in range(0, count, TILE):
        tile = tracks.chosen[first : min(first + TILE, count)]
        load_tile(model, model.policy, len(model.centres) - 1, tracks.samples, tile)
        if len(model.magnet):
            forward_tile(model.policy, model.magnet, vectors_for(len(tile)))
            for column in range(len(tile)):
                _note_magnet(model, column, tracks.samples[tile[column]])
        forward_tile(model.policy, model.weights, vectors_for(len(tile)))
        for column in range(len(tile)):
            track = np.uint32(tile[column]) // np.uint32(tracks.room)
            actions = moment.actions[track // np.uint32(players), track % np.uint32(players)]
            _draw(model, column, tracks.dice[track:], tracks.samples[tile[column]], actions)


@entry_point
def credit(
    tracks: Tracks,
    teams: Indices,
    rewards: NDArray[np.float64],
    returns: NDArray[np.float64],
    is_over: NDArray[np.bool_],
    seeds: Indices,
) -> int:
    """After a step: add each team's mean reward to its seats' latest decisions, and close the episodes that are over.

    Gives the number of those, which are listed in `tracks.chosen`, with their next seeds in `seeds`.
    """
    players, count = len(teams), 0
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
                latest = tracks.samples[track * tracks.room + tracks.lengths[track] - 1]
                if not latest[IS_LAST]:
                    latest[REWARD] += reward / members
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
def estimate(model: Model, role: int, tracks: Tracks, discount: float, smoothing: float, finished: Floats) -> int:
    """Move the role's samples to `finished`, with advantages by GAE(λ = smoothing), and give their number.

    A track's last decision stays as its first if the episode goes on. Its value stands for all that will follow.
    """
    roles, count = tracks.roles, 0
    for track in range(len(roles)):
        for index in range(tracks.lengths[track] if roles[track] == role else 0):
            tracks.chosen[count] = track * tracks.room + index
            count += 1
    critic = model.critic
    for first in range(0, count, TILE):
        tile = tracks.chosen[first : min(first + TILE, count)]
        load_tile(model, critic, len(model.centres), tracks.samples, tile)
        forward_tile(critic, model.weights[model.first_of_critic :], vectors_for(len(tile)))
        for column in range(len(tile)):
            value = model.value_centre + model.value_spread * critic.table[critic.output, column]
            tracks.samples[tile[column], VALUE] = value
    count = 0
    for track in range(len(roles)):
        length = tracks.lengths[track]
        if roles[track] != role or length == 0:
            continue
        own = tracks.samples[track * tracks.room :]
        goes_on = own[length - 1, IS_LAST] == 0
        later_value, advantage = own[length - 1, VALUE], 0.0
        for index in range(length - 1 - goes_on, -1, -1):
            weight = discount * (1 - own[index, IS_LAST])
            advantage = own[index, REWARD] + weight * (later_value + smoothing * advantage) - own[index, VALUE]
            later_value = own[index, VALUE]
            own[index, ADVANTAGE], own[index, TARGET] = advantage, advantage + later_value
            _copy(own[index], finished[count + index])
        count += length - goes_on
        _copy(own[length - 1], own[0])
        tracks.lengths[track] = goes_on
    return count


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]
