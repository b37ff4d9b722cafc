"""Carrying an agent's weights over into a network for other senses and actions, by their names.

Each row and column of a matrix gets a label that says what it stands for. A weight moves to the row and column of the
new matrix that have the same labels.
"""

import dataclasses
import itertools
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from evoarena.brains.agent import Agent, Scaling
from evoarena.brains.controls import spans
from evoarena.brains.encoders import EntityEncoder
from evoarena.brains.network import CellChoice
from evoarena.brains.operations import Affine, Convolve, Vector
from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.brains.variants import unnormalised
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats

_Labels = list[Hashable]
_BIAS = "bias", None
_MOST_NAMES = 8


def changes(old: Agent, new: Agent) -> str:
    """Say which senses, actions and roles are new, and which are dropped."""
    parts = []
    for kind in ("senses", "actions", "roles"):
        before, after = getattr(old, kind), getattr(new, kind)
        for word, names, others in (("New", after, before), ("Dropped", before, after)):
            if lacking := [name for name in names if name not in set(others)]:
                more = f" and {len(lacking) - _MOST_NAMES} more" * (len(lacking) > _MOST_NAMES)
                parts.append(f"{word} {kind}: {', '.join(lacking[:_MOST_NAMES])}{more}.")
    return " ".join(parts) or "Nothing is new or dropped."


def carried(old: Agent, blank: Agent) -> Agent:
    """Give `blank` with the old agent's weights. New senses get weights of 0, and new options score below the best.

    Raises InputError if the hidden layers differ, or if the two agents share no sense or no action.
    """
    if not (set(old.senses) & set(blank.senses) and set(old.actions) & set(blank.actions)):
        raise InputError(f"it shares no sense or no action with the game. {changes(old, blank)}")
    if old.network.layers[:-1] != blank.network.layers[:-1] or bool(old.network.value) != bool(blank.network.value):
        raise InputError(
            f"its network is {old.network}, and this run's is {blank.network}; they must have the same layers"
        )
    old = old if blank.inputs else unnormalised(old) if old.inputs else old
    theirs = old.genome.reshape(-1, old.network.genes)
    genomes = blank.genome.reshape(-1, blank.network.genes).copy()
    for role, genome in zip(blank.roles or [None], genomes, strict=True):
        if role in old.roles or not (role and old.roles):
            source = theirs[old.roles.index(role) if role in old.roles else 0]
            (_carry_tuples if blank.network.value else _carry_matrices)(old, source, blank, genome)
    return dataclasses.replace(blank, genome=genomes.ravel(), inputs=_carried_scaling(old, blank))


def _carried_scaling(old: Agent, new: Agent) -> Scaling | None:
    if not new.inputs:
        return None
    ours, theirs = _shared(new.senses, old.senses)
    scaling = np.array(new.inputs)
    scaling[:, ours] = np.array(old.inputs)[:, theirs] if old.inputs else [[0], [1]]
    return Scaling(*scaling.tolist())


def _shared(new: Sequence[Hashable], old: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """Give the indices of the shared labels in `new`, and in `old`. Repeated labels are paired in their order."""

    def counted(labels: Sequence[Hashable]) -> Iterator[Hashable]:
        counts: dict[Hashable, Iterator[int]] = {}
        return ((label, next(counts.setdefault(label, itertools.count()))) for label in labels)

    places = {label: place for place, label in enumerate(counted(old))}
    pairs = [(place, places[label]) for place, label in enumerate(counted(new)) if label in places]
    return [ours for ours, _ in pairs], [theirs for _, theirs in pairs]


def _labelled(agent: Agent) -> dict[Hashable, tuple[Affine | Convolve, _Labels, _Labels]]:
    """Give each matrix's operation, row labels and column labels, under a name that survives reordering the senses."""
    network = agent.network
    program = agent.network.program
    encoders = {f"{one.kind}{number}": one for number, one in enumerate(network.encoders)}
    head = network.layers[-1]
    cells = slice(head.first, head.first + head.cells * head.per_cell) if isinstance(head, CellChoice) else slice(0, 0)

    def name_of(vector: Vector) -> Hashable:
        stem, _, layer = vector.name.partition("_")
        if stem in encoders:
            return agent.senses[encoders[stem].start].partition("[")[0], layer
        return "outputs" if vector == program.outputs and not cells.stop else vector.name

    def labels(vector: Vector) -> _Labels:
        if vector.name in ("senses", "plain"):
            return [agent.senses[sense] for run in network.plain_senses for sense in run]
        if name_of(vector) in ("outputs", "other_outputs") and vector.size == len(agent.actions) - (
            cells.stop - cells.start
        ):
            return [*agent.actions[: cells.start], *agent.actions[cells.stop :]]
        return [(name_of(vector), vector.size, unit) for unit in range(vector.size)]

    found: dict[Hashable, tuple[Affine | Convolve, _Labels, _Labels]] = {}
    for one in program.weighted:
        if isinstance(one, Affine):
            found[name_of(one.target)] = one, [*itertools.chain(*map(labels, one.sources)), _BIAS], labels(one.target)
        elif isinstance(one, Convolve):
            encoder = encoders.get(one.target.name.partition("_")[0])
            channels: _Labels = list(range(one.channels))
            if isinstance(encoder, EntityEncoder) and one.source == program.inputs:
                channels = list(agent.senses[encoder.start : encoder.start + one.channels])
            rows: _Labels = [*itertools.product(range(len(one.neighbours[0])), channels)]
            rows += [*(labels(one.context) if one.context else ()), _BIAS]
            found["cell_scores" if one.target == program.outputs else name_of(one.target)] = (
                one,
                rows,
                list(range(one.units)),
            )
    return found


def _carry_matrices(old: Agent, source: Floats, new: Agent, genome: Floats) -> None:
    """Copy weights into `genome`. A matrix that the old network lacks, such as a new grid's, stays random.

    That does no harm, since the weights that read its results are 0.
    """
    theirs = _labelled(old)
    for name, (operation, rows, columns) in _labelled(new).items():
        if name in theirs:
            other, their_rows, their_columns = theirs[name]
            to_rows, from_rows = _shared(rows, their_rows)
            to_columns, from_columns = _shared(columns, their_columns)
            matrix = operation.matrix(genome)
            matrix[:] = 0
            matrix[np.ix_(to_rows, to_columns)] = other.matrix(source)[np.ix_(from_rows, from_columns)]
            if columns == list(new.actions):
                _fill_new_options(matrix, new, to_columns)


def _fill_new_options(matrix: Floats, agent: Agent, known: list[int]) -> None:
    """Score each new option a little below the mean of the known ones, so that it is sampled but never the best."""
    for own, flags in spans(agent.controls or agent.actions):
        is_known = np.isin(np.arange(own.start, own.stop), known)
        if flags and is_known.any():
            matrix[:, own][:, ~is_known] = matrix[:, own][:, is_known].mean(axis=1, keepdims=True)
            matrix[-1, own][~is_known] -= 1


def _tables(agent: Agent, encoder: TupleEncoder, weights: Floats) -> dict[tuple[str, ...], tuple[Floats, list[Floats]]]:
    """Give each tuple's table, with an axis for each sense, and the values along each axis. Keys are senses' names."""
    tables = {}
    for senses, table in encoder.tables(weights):
        digits = [encoder.digits[sense] for sense in reversed(senses)]
        values = [np.float32((digit.least + np.arange(digit.kinds)) / digit.per_unit) for digit in digits]
        tables[tuple(agent.senses[sense] for sense in senses)] = table, values
    return tables  # type: ignore[return-value]


def _carry_tuples(old: Agent, source: Floats, new: Agent, genome: Floats) -> None:
    """Copy an n-tuple network into `genome`, which has the policy's tuples and last layer, then the value function."""
    assert old.network.value and new.network.value
    if (old.network.value.outputs, old.network.value.is_for_wins) != (
        new.network.value.outputs,
        new.network.value.is_for_wins,
    ):
        raise InputError("its value function is for other teams or another objective than this run's")
    parts = (
        (old.network.encoders[0], source, new.network.encoders[0], genome),
        (
            old.network.value.encoder,
            source[-old.network.value.genes :],
            new.network.value.encoder,
            genome[-new.network.value.genes :],
        ),
    )
    for their_encoder, theirs, encoder, ours in parts:
        assert isinstance(their_encoder, TupleEncoder) and isinstance(encoder, TupleEncoder)
        if (units := encoder.units) != their_encoder.units:
            raise InputError(f"it has {their_encoder}, and this run has {encoder}; they must have as many units")
        known = _tables(old, their_encoder, theirs)
        for names, (table, axes) in _tables(new, encoder, ours).items():
            table[:] = 0
            if names in known:
                rows, their_axes = known[names]
                nearest = (np.abs(own[:, None] - its).argmin(axis=1) for own, its in zip(axes, their_axes, strict=True))
                table[:] = rows[np.ix_(*nearest)]
        ours[encoder.rows * units :][:units] = theirs[their_encoder.rows * units :][:units]
    tail = new.network.value.outputs * (units + 1) + 1
    genome[-tail:] = source[-tail:]
    to_columns, from_columns = _shared(new.actions, old.actions)
    head = new.network.matrices(genome)[-1]
    head[:] = 0
    head[:, to_columns] = old.network.matrices(source)[-1][:, from_columns]
    _fill_new_options(head, new, to_columns)
