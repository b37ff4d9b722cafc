import dataclasses
import json

import numpy as np
import pytest
from support import cli

import evoarena
from evoarena import kart
from evoarena.brains import variants

CHAMPION = kart.load_agent("champion")


def test_the_champion_passes_and_shows_what_it_relies_on():
    report = evoarena.audit("champion")
    assert report.passed
    assert report.losses["algebra"]["algebra"].low > 0.5 > report.losses["beat"]["algebra"].high
    assert report.losses["exteroception"]["speed"].low > 0
    assert report.losses["memory"]["score"].low > 0


@pytest.mark.parametrize(
    ("agent", "failed"),
    [
        (dataclasses.replace(CHAMPION, genome=0 * CHAMPION.genome), "actions depend on the weights"),
        (variants.blinded(CHAMPION, range(40)), "actions depend on the senses"),
        (variants.random_twin(CHAMPION, np.random.default_rng(11)), "beats random genomes"),
        (dataclasses.replace(CHAMPION, genome=np.random.default_rng(0).normal(0, 0.5, 4352)), "beats random genomes"),
    ],
)
def test_an_inert_or_random_agent_fails(agent, failed):
    report = evoarena.audit(agent)
    assert not report.passed
    assert failed in [check.name for check in report.checks if not check.passed]


def test_a_failed_audit_exits_with_1():
    variants.blinded(CHAMPION, range(40)).save("blind.json")
    result = cli("audit", "blind.json", "--json")
    assert (result.returncode, json.loads(result.stdout)["passed"]) == (1, False)


def test_amnesia_is_a_memory_cleared_before_every_step():
    forgetful = variants.amnesic(CHAMPION).brain()
    for senses in np.random.default_rng(0).uniform(-1, 1, (5, 40)):
        assert forgetful.step(senses) == pytest.approx(CHAMPION.brain().step(senses), abs=1e-5)
