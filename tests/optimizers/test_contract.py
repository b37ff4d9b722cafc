"""What every optimizer must do."""

import numpy as np
import pytest

from evoarena import InputError, optimizers

GENES = 30
TARGET = np.linspace(-1, 1, GENES)
KINDS = [getattr(optimizers, name) for name in optimizers.__all__ if name != "Optimizer"]


@pytest.fixture(params=KINDS)
def make(request):
    return lambda seed=0, **more: request.param(
        lambda rng: rng.normal(0, 0.5, GENES), seed=seed, population_size=32, **more
    )


def closeness(genomes):
    return -((genomes - TARGET) ** 2).sum(axis=-1)


def evolve(optimizer, epochs, fitness=closeness):
    for _ in range(epochs):
        optimizer.tell(fitness(optimizer.ask()))
    return optimizer


def test_it_finds_the_top_of_a_bowl(make):
    assert closeness(make().best) < -10
    assert closeness(evolve(make(), 300).best) > -0.2


def test_asking_changes_nothing(make):
    optimizer = make()
    first = optimizer.ask()
    expected = first.copy()
    first[:] = 0
    optimizer.best[:] = 0
    assert (first.shape, first.dtype) == ((32, GENES), np.float32)
    assert np.array_equal(optimizer.ask(), expected)
    assert optimizer.digest() == make().digest()


def test_the_seed_decides_everything(make):
    assert evolve(make(1), 5).digest() == evolve(make(1), 5).digest() != evolve(make(2), 5).digest()


def test_restored_optimizer_goes_on_exactly(make):
    original, restored = evolve(make(), 7), make()
    restored.restore(original.state())
    assert evolve(restored, 5).digest() == evolve(original, 5).digest()
    assert np.array_equal(restored.ask(), original.ask())


def test_digest_covers_the_whole_state(make):
    original = evolve(make(), 2)
    for name in original.state():
        altered = make()
        altered.restore(original.state() | {name: original.state()[name] + 1})
        assert altered.digest() != original.digest()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_non_finite_fitness_ranks_last(make, bad):
    def spoilt_by(value):
        return lambda genomes: np.where(np.arange(32) % 5 == 0, value, closeness(genomes))

    assert evolve(make(), 5, spoilt_by(bad)).digest() == evolve(make(), 5, spoilt_by(-1e30)).digest()


@pytest.mark.parametrize("value", [0.0, -5.0, np.nan])
def test_selection_always_yields_a_whole_population(make, value):
    population = evolve(make(), 10, lambda genomes: np.full(32, value)).ask()
    assert len(np.unique(population, axis=0)) > 16
    assert np.isfinite(population).all()


def test_fitness_in_parts_counts_as_their_sum(make):
    def halves(genomes):
        return [-((genomes - TARGET)[:, part] ** 2).sum(axis=1) for part in (slice(9), slice(9, None))]

    assert evolve(make(), 5, halves).digest() == evolve(make(), 5).digest()


def test_a_gene_of_scale_zero_is_never_varied(make):
    optimizer = make(scale=np.arange(GENES) > 0)
    first_values = set(optimizer.ask()[:, 0])
    assert set(evolve(optimizer, 5).ask()[:, 0]) <= first_values


def test_credit_keeps_one_parts_luck_out_of_anothers_genes():
    def first_gene_after(luck):
        es = optimizers.MirroredES(lambda rng: np.zeros(2), population_size=8, credit=np.eye(2))
        return evolve(es, 5, lambda genomes: [genomes[:, 0], luck * genomes[:, 1]]).best

    (a, up), (b, down) = first_gene_after(1), first_gene_after(-1)
    assert a == b > 0
    assert down < 0 < up


def test_sigma_stays_finite_on_a_fitness_without_a_top(make):
    with np.errstate(over="raise", invalid="raise"):
        optimizer = evolve(make(), 600, lambda genomes: genomes.sum(axis=1, dtype=float))
    assert np.isfinite(optimizer.ask()).all() and np.isfinite(optimizer.diversity)


def test_misfits_are_refused(make):
    with pytest.raises(InputError, match="expected 32 fitnesses"):
        make().tell([1, 2])
    with pytest.raises(InputError, match="expected an optimizer state"):
        make().restore({"epoch": np.array(1)})
