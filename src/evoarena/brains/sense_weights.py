"""The weights by which a network's senses are multiplied, for scaling senses or knocking them out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.encoders import GridEncoder
from evoarena.brains.network import Network
from evoarena.brains.operations import Convolve
from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats


class SenseReader(NamedTuple):
    """Views of a matrix that reads senses. `senses` has the sense that each row of `weights` multiplies.

    A row of an encoder multiplies a sense of every cell or entity, and `senses` has that of the first. So a scaling
    must treat all cells alike, and have a centre of 0. A grid of kinds must not be scaled at all.
    """

    weights: Floats
    biases: Floats
    senses: NDArray[np.int64]


def sense_readers(network: Network, genome: Floats) -> list[SenseReader]:
    program = network.program
    readers = []
    if network.value:
        raise InputError("tuples read the senses as they are, so those cannot be scaled")
    if plain := [sense for run in network.plain_senses for sense in run]:
        for first in (one for one in program.affines if one.sources[0] == program.features[0]):
            readers.append(SenseReader(first.matrix(genome)[: len(plain)], first.matrix(genome)[-1], np.array(plain)))
    convolutions = [one for one in program.weighted if isinstance(one, Convolve)]
    firsts = [one for one in convolutions if one.source == program.inputs or one.source.name.endswith("_planes")]
    for encoder, convolution in zip(network.encoders, firsts, strict=True):
        assert not isinstance(encoder, TupleEncoder)
        has_kinds = isinstance(encoder, GridEncoder) and encoder.has_kinds
        channels = np.arange(convolution.inputs) % (1 if has_kinds else encoder.channels)
        readers.append(
            SenseReader(convolution.matrix(genome)[:-1], convolution.matrix(genome)[-1], encoder.start + channels)
        )
    return readers
