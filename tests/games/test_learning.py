"""What is learned, with whichever optimizer, and what is said when nothing is."""

import dataclasses
from pathlib import Path

import cma
import numpy as np
import pytest
from support import CORRIDOR, EXAMPLES, FIXTURES, SMALL_GAME, rows_without_timings

import evoarena
from evoarena import InputError, custom
from evoarena.matches.ratings import rating_from
from evoarena.optimizers import GeneticAlgorithm, MirroredES, SeparableCMA

SNAKE = EXAMPLES / "snake.py"


@pytest.mark.slow
def test_snake_is_learned_without_hints_and_passes_the_audit():
    result = evoarena.train(SNAKE, epochs=60, settings={"population_size": 64, "episodes": 8})
    assert evoarena.evaluate(result.champion).mean_return > 10 and result.hints == []
    report = evoarena.audit(result.champion)
    assert report.passed and report.losses["apple_right"]["return"].low > 0


@pytest.mark.slow
def test_self_play_beats_random_play_and_its_own_past_and_its_rating_says_so():
    game, settings = FIXTURES / "games/connect_four.py", {"population_size": 128, "episodes": 16}
    early = evoarena.train(game, run="run", epochs=1, settings=settings).champion
    late = evoarena.train(game, run="run", epochs=100).champion
    assert evoarena.evaluate(late, episodes=400).wins[0] > 320
    assert evoarena.evaluate(late, against=early, episodes=400).wins[0] > 240
    ratings = [float(row["validation_score"]) for row in rows_without_timings("run")]
    assert ratings[-1] > ratings[0] + 100
    report = evoarena.audit(late)
    assert report.checks[2].passed and report.checks[4].passed and report.opponent == "itself"


@pytest.mark.slow
def test_an_agent_is_audited_against_itself_where_random_play_is_too_easy():
    result = evoarena.train(EXAMPLES / "sumo.py", epochs=60)
    assert evoarena.audit(result, notify=(notices := []).append).passed
    assert "a noisy copy of itself" in notices[-1]


@pytest.mark.slow
def test_the_hare_and_the_wolves_both_learn():
    result = evoarena.train(EXAMPLES / "wolves.py", epochs=20, settings={"population_size": 96})
    roles = evoarena.evaluate(result.champion, episodes=400).roles.values()
    assert [role.wins / role.episodes > role.par_wins + 0.3 for role in roles] == [True, True]


def test_a_rating_is_elo_s_and_stays_finite():
    assert rating_from([(100, 10 / 11)], 10**6) == pytest.approx(500, abs=1)
    assert rating_from([(0, 0.76), (400, 0.24)], 100) == pytest.approx(200, abs=1)
    assert 900 < rating_from([(0, 1.0)], 100) < 1000


def sense_badly(state, senses):
    senses[0], senses[1], senses[2] = 60 + state.walked, 1, state.sign * 1e-5


def end_at_once(state, actions, dice):
    state.walked += actions[0] > 0
    return 0.0, state.walked != 1


def test_a_run_that_learns_nothing_says_all_that_can_be_seen():
    world, notices = dataclasses.replace(CORRIDOR, sense=sense_badly, act=end_at_once), []
    hints = custom.train(world, epochs=4, settings=SMALL_GAME, notify=notices.append).hints
    assert notices[-len(hints) :] == [f"Hint: {hint}" for hint in hints]
    for expected in [
        "does not clearly do better than an untrained network",
        "drown the others: 'wall'",
        "hardly move: 'at_junction'",
        "never vary: 'at_entrance'",
        "never change: 'turn'",
        "Episodes end at once",
        "All members score alike",
    ]:
        assert any(expected in hint for hint in hints), expected


class Wider(SeparableCMA):
    """One of the user's own."""

    def __init__(self, start, *, sigma, **common):
        super().__init__(start, sigma=2 * sigma, **common)


def test_any_optimizer_can_be_passed_and_resumes_exactly():
    def train(run, epochs, optimizer, **more):
        return evoarena.train(CORRIDOR, run=run, epochs=epochs, optimizer=optimizer, settings=SMALL_GAME | more).digest

    assert train("a", 3, "ga") == train("b", 3, GeneticAlgorithm) != train("c", 3, None)
    train("own", 2, Wider)
    assert train("own", 4, Wider) == train("cma", 4, "cma", sigma=0.4)
    with pytest.raises(InputError, match="uses Wider, an optimizer of your own"):
        train("own", 5, None)
    start = evoarena.Fitness(CORRIDOR, settings=SMALL_GAME).start
    train("made", 2, MirroredES(start, population_size=8, sigma=0.2, learning_rate=0.08, half_life=200))
    assert train(
        "made", 3, MirroredES(start, population_size=8, sigma=0.2, learning_rate=0.08, half_life=200)
    ) == train("c", 3, None)
    with pytest.raises(InputError, match="the optimizer has 2 genes, and the network has 21"):
        train("small", 1, MirroredES(lambda rng: rng.random(2), population_size=8))


@pytest.mark.parametrize(
    ("optimizer", "setting"), [("ga", "learning_rate"), ("es", "elite_count"), ("cma", "half_life")]
)
def test_a_setting_of_another_optimizer_is_refused(optimizer, setting):
    options = {"optimizer": optimizer, "epochs": 1, "run": "run"}
    with pytest.raises(InputError, match=f"'{setting}' does not apply to the optimizer '{optimizer}'"):
        evoarena.train(CORRIDOR, settings={setting: 1}, **options)
    assert not Path("run").exists()
    evoarena.train(CORRIDOR, settings=SMALL_GAME, **options)
    assert setting not in Path("run/settings.toml").read_text()
    with Path("run/settings.toml").open("a") as file:
        file.write(f"{setting} = 1\n")
    with pytest.raises(InputError, match="does not apply"):
        evoarena.train(CORRIDOR, **options)
    assert evoarena.train(CORRIDOR, config="run/settings.toml", epochs=1, run="copy").epoch == 1


def test_pycma_drives_a_game_through_its_fitness():
    with evoarena.Fitness(SNAKE, settings={"dense_layers": []}) as fitness:
        search = cma.CMAEvolutionStrategy(fitness.start(), 0.5, {"seed": 1, "verbose": -9})
        for _ in range(40):
            search.tell(genomes := search.ask(), list(-fitness(genomes)))
        with pytest.raises(InputError, match="expected rows of 27 genes"):
            fitness(np.zeros(27))
    assert evoarena.evaluate(fitness.agent(search.mean)).mean_return > 10
