"""Skills that are scored apart are still one network."""

import numpy as np
import pytest
from support import TINY, circle, train

from evoarena import InputError
from evoarena.brains.brain import Brain
from evoarena.runs.learner import Validated
from evoarena.worlds.kart.kart_settings import FAST_TOGETHER, PRESETS, KartSettings
from evoarena.worlds.kart.sim.kart_channels import SENSE_COUNT, KartAction, Sense
from evoarena.worlds.kart.training.apart import ApartTask, task_for
from evoarena.worlds.kart.training.subnetworks import search_apart, subnetworks_of

SHAPES = [{}, {"dense_layers": [3, 7], "lstm_layers": 0}, {"dense_layers": [], "lstm_layers": 2, "lstm_hidden": 9}]


def drawn(shape, seed=0):
    settings, rng = KartSettings.parse(PRESETS["fast"] | TINY | shape), np.random.default_rng(seed)
    search = search_apart(settings)
    genes = rng.normal(0, 0.3, len(search.start(rng))).astype(np.float32)
    return settings, genes, search.decode(genes), rng.uniform(-1, 1, (30, SENSE_COUNT)).astype(np.float32)


def outputs(network, genome, senses):
    brain = Brain(network, genome)
    return np.array([brain.step(row) for row in senses])


@pytest.mark.parametrize("shape", SHAPES)
def test_each_subnetwork_does_in_the_whole_what_it_does_alone(shape):
    settings, genes, genome, senses = drawn(shape)
    alone = [
        outputs(one.network, one.genomes(genes), senses[:, first : first + one.network.inputs])
        for one, first in zip(subnetworks_of(settings), (0, Sense.A, Sense.STEP_PHASE), strict=True)
    ]
    assert np.hstack(alone) == pytest.approx(outputs(settings.network, genome, senses), abs=1e-5)
    assert all(part.std(axis=0).max() > 1e-3 for part in alone)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_driver_takes_a_mirrored_road_as_its_mirror_image(shape):
    settings, _, genome, senses = drawn(shape)
    mirrored = senses.copy()
    mirrored[:, :9] = senses[:, 8::-1]
    mirrored[:, [Sense.SIDEWAYS_SPEED, Sense.YAW_RATE, Sense.LAST_STEER, *range(Sense.OFFSET, Sense.TIME_LEFT)]] *= -1
    straight, crossed = (outputs(settings.network, genome, each)[:, :4] for each in (senses, mirrored))
    assert crossed == pytest.approx(straight * [-1, 1, 1, 1], abs=1e-5)
    assert np.abs(straight[:, KartAction.STEER]).max() > 1e-3


def test_the_solver_has_no_memory():
    settings, _, genome, senses = drawn({})
    forwards, backwards = (outputs(settings.network, genome, each)[:, 4:10] for each in (senses, senses[::-1]))
    assert forwards == pytest.approx(backwards[::-1], abs=1e-5)


def test_the_solver_compares_every_pair_of_choices_in_the_same_way():
    settings, _, genome, senses = drawn({})
    shifted = senses.copy()
    shifted[:, Sense.CHOICE_1 : Sense.CHOICE_5] = senses[:, Sense.CHOICE_1 + 1 : Sense.CHOICE_5 + 1]
    margins, moved = (np.diff(outputs(settings.network, genome, each)[:, 4:9]) for each in (senses, shifted))
    assert moved[:, :-1] == pytest.approx(margins[:, 1:], abs=1e-5)
    assert margins.std(axis=1).max() > 1e-3
    assert len(subnetworks_of(settings)[1].encoding) < 120


def test_centred_senses_leave_the_drivers_first_layer_at_its_biases_on_a_usual_road():
    settings, genes, _, _ = drawn({})
    driver = subnetworks_of(settings)[0]
    first = driver.network.matrices(driver.genomes(genes))[0]
    biases = driver.network.matrices(driver.encoding.decode(genes[driver.variables]))[0][-1]
    assert driver.centres @ first[: len(driver.centres)] + first[-1] == pytest.approx(biases, abs=1e-5)


def test_with_skills_together_every_weight_is_searched_and_one_skills_senses_reach_another():
    settings, senses = KartSettings.parse(FAST_TOGETHER | TINY), drawn({})[3]
    search = task_for(settings).search_of(settings)
    genes = search.start(np.random.default_rng(0))
    genome = search.decode(genes)
    assert (search.decode((genes + search.scale).astype(np.float32)) != genome).all()
    deaf = senses * (np.arange(SENSE_COUNT) < Sense.STEP_PHASE)
    hearing, without = (outputs(settings.network, genome, each)[:, KartAction.STEER] for each in (senses, deaf))
    assert (hearing != without).any()


def test_a_champion_is_crossed_with_a_rival_that_is_better_in_one_skill():
    (settings, _, old, _), (_, _, new, _) = drawn({}), drawn({}, seed=1)
    task, results = ApartTask(settings, [circle(80)]), {"wrong": 0, "answered_blind": 0, "playing": 1}
    champion = Validated(old, results | {"drive": 20, "algebra": 0.5})
    cross = task.crossed(champion, Validated(new, results | {"drive": 10, "algebra": 0.9}))
    driver, solver, _ = subnetworks_of(settings)
    assert (cross[driver.places] == old[driver.places]).all() and (cross[solver.places] == new[solver.places]).all()
    assert task.crossed(champion, Validated(new, results | {"drive": 30, "algebra": 0.9})) is None


@pytest.mark.parametrize(
    ("asked", "skills"),
    [
        ({}, "apart"),
        ({"optimizer": "ga"}, "apart"),
        ({"cross_talk": 0.5}, "together"),
        ({"waves": "rivals"}, "together"),
        ({"dense_layers": [2]}, "together"),
    ],
)
def test_fast_scores_its_skills_together_if_a_setting_needs_that(asked, skills):
    assert train(epochs=1, settings=asked).champion.about["settings"]["skills"] == skills


def test_a_setting_of_the_other_way_is_refused():
    with pytest.raises(InputError, match="'cross_talk' does not apply to skills that are scored apart"):
        train(settings={"skills": "apart", "cross_talk": 0.5})
    with pytest.raises(InputError, match="each layer has a unit for each"):
        train(settings={"skills": "apart", "lstm_hidden": 2})
