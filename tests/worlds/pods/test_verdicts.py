import json

import numpy as np
import pytest
from scipy.stats import multinomial
from support import cli

from evoarena import pods
from evoarena.worlds.pods.arena.pairs import GameOutcome, draw_fixtures, duels_of
from evoarena.worlds.pods.arena.verdicts import EVEN, Fault, clear_winner, doubt, sequential_verdict, win_rate_interval

MATCHES, MOST_PAIRS = 2000, 1000
CORRELATIONS = [-0.5, 0, 0.49, 1]  # of a pair's two games: below 0 the side matters, and above 0 the map


def chances(win_rate, correlation):
    """Of the margins 1, 0 and -1."""
    split = 2 * win_rate * (1 - win_rate) * (1 - correlation)
    return [win_rate - split / 2, split, 1 - win_rate - split / 2]


def simulated(win_rate, correlation, matches=MATCHES):
    """The verdicts and the games of sequential matches; no verdict is None."""
    drawn = np.random.default_rng(0).choice([1, 0, -1], (matches, MOST_PAIRS), p=chances(win_rate, correlation))
    verdicts, pairs = np.array([*map(sequential_verdict, drawn)], object).T
    return verdicts, 2 * pairs


@pytest.mark.parametrize("correlation", CORRELATIONS)
def test_until_sure_equal_bots_get_a_winner_in_at_most_5_percent_of_matches(correlation):
    verdicts, _ = simulated(0.5, correlation)
    assert np.mean((verdicts == 0) | (verdicts == 1)) <= 0.05
    assert np.mean(verdicts == EVEN) > 0.9


@pytest.mark.parametrize("correlation", CORRELATIONS)
def test_until_sure_a_60_percent_bot_is_missed_in_at_most_5_percent_of_matches(correlation):
    assert np.mean(simulated(0.6, correlation)[0] != 0) <= 0.05


def test_a_large_edge_is_soon_settled():
    verdicts, games = simulated(0.3, 0)
    assert np.mean(verdicts == 1) > 0.99
    assert games.mean() < 80


@pytest.mark.parametrize("pairs", [5, 10, 50])
def test_a_set_number_of_pairs_gives_few_false_winners_and_intervals_that_cover(pairs):
    """Exactly, by summing over every result that the match can have."""
    counts = [(won, pairs - won - lost, lost) for won in range(pairs + 1) for lost in range(pairs + 1 - won)]
    results = [[1] * won + [0] * split + [-1] * lost for won, split, lost in counts]
    has_winner = [clear_winner(margins) is not None for margins in results]
    low, high = np.transpose([win_rate_interval(margins) for margins in results])
    for correlation in CORRELATIONS:
        assert multinomial.pmf(counts, pairs, chances(0.5, correlation)) @ has_winner <= 0.05
        assert multinomial.pmf(counts, pairs, chances(0.6, correlation)) @ ((low <= 0.6) & (high >= 0.6)) >= 0.95


def test_six_pairs_to_none_are_the_least_that_give_a_winner():
    assert [clear_winner(margins) for margins in ([1] * 5, [1] * 6 + [0] * 4, [-1] * 6, [])] == [None, 0, 1, None]


def test_a_map_counts_no_more_once_a_pair_repeats_on_it():
    fixtures = draw_fixtures(2, 8, [pods.Race(1).checkpoints], seed=0)
    flights, winners = [1, 2, 3, 4, 1, 2, 5, 6], [0, 0, 0, 1, 0, 0, 1, 1]
    duel = duels_of(2, map(GameOutcome, fixtures, winners, flights, [False] * 8))[0, 1]
    assert (duel.margins, duel.repeats) == ([1, 0], 4)


def test_repeated_games_narrow_no_interval_and_give_no_verdict():
    once, often, endless = (
        pods.match(["heuristic", "starter"], league="bronze", maps=[4], laps=2, **options)
        for options in ({"games": 2}, {"games": 30}, {"games": 2000, "until_sure": True})
    )
    assert (often.wins, often.pairs, often.repeats, often.better) == ([30, 0], 1, 28, None)
    assert (often.intervals, often.ratings) == (once.intervals, once.ratings)
    assert (endless.games, endless.better, endless.interrupted) == (16, None, False)


def test_the_command_says_which_games_are_not_counted():
    said = cli("pods", "match", "heuristic", "starter", "--league=bronze", "--map=4", "--games=6").stdout
    assert "4 of 6 games are not counted" in said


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
    assert doubt(faults, 20, changed_verdict=False, has_two_pods=True) == ""
    assert "mine crashed" in doubt(faults, 20, changed_verdict=True, has_two_pods=True)
