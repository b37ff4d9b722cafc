import json

import numpy as np
import pytest
from support import cli

from evoarena import pods
from evoarena.worlds.pods.verdicts import EVEN, FALSE_VERDICTS, LEAST_EDGE, MISSED_EDGES, Fault, SequentialTest, doubt

MATCHES = 2000


def simulated(chances):
    """The verdicts and the games of matches in which bot 0 wins with those chances from the two sides."""
    rng, results = np.random.default_rng(0), []
    for _ in range(MATCHES):
        test, pairs = SequentialTest(), iter((rng.random((1500, 2)) > chances).astype(int).tolist())
        results.append(next((test.verdict, 2 * n) for n, pair in enumerate(pairs, 1) if test.add(*pair) is not None))
    return np.array(results).T


@pytest.mark.parametrize("chances", [(0.5, 0.5), (0.75, 0.25)])
def test_of_equal_bots_one_is_seldom_called_better_whatever_a_side_is_worth(chances):
    assert 0.01 < np.mean(simulated(chances)[0] != EVEN) < FALSE_VERDICTS


def test_the_least_edge_is_seldom_missed_and_a_large_one_is_soon_settled():
    assert np.mean(simulated(LEAST_EDGE)[0] != 0) < MISSED_EDGES
    verdicts, games = simulated(0.3)
    assert np.mean(verdicts == 1) > 0.99
    assert games.mean() < 80


def test_a_match_stops_once_it_is_sure():
    arguments = "pods", "match", "starter", "heuristic", "--league=silver", "--until-sure", "--laps=2", "--json"
    report = json.loads(cli(*arguments).stdout)
    assert (report["better"], report["interrupted"]) == (1, False)
    assert 20 < report["games"] < 100
    assert pods.match(["starter", "heuristic"], league="silver", until_sure=True, games=4).better is None


def test_a_built_in_bot_that_is_late_gives_no_verdict():
    result = cli("pods", "match", "genetic", "heuristic", "--think-ms=80", "--limit-ms=1", "--games=6")
    assert (result.returncode, "is better" in result.stdout) == (1, False)
    assert "machine is probably busy" in result.stderr


def test_a_few_faults_leave_the_verdict_unless_they_made_it():
    faults = [Fault("mine", 80, False, False, "")]
    assert doubt(faults, 20, has_swayed=False, is_legend=True) == ""
    assert "mine crashed" in doubt(faults, 20, has_swayed=True, is_legend=True)
