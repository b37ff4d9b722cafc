"""The genetic algorithm of "Lightbot and Evolution". A genome has a gene for every slot, which may be EMPTY."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, below, new_dice
from evoarena.kernels.lanes import count_bits
from evoarena.worlds.lightbot.board import Board
from evoarena.worlds.lightbot.machine import Machine, Tape, as_command, copy_code, nearest, new_tape, run_code
from evoarena.worlds.lightbot.program import EMPTY, SIZE, Code, alphabets, blank_code
from evoarena.worlds.lightbot.settings import LightbotSettings

Whole = NDArray[np.int64]

_LENGTHS = 128  # above any program's length, so that length only breaks ties in a score


class Cohort(NamedTuple):
    genomes: Code
    scores: Whole
    order: Whole  # the members' indices, with the `promote` best first
    distances: NDArray[np.int16]  # by pose and lamp, in squares, whatever is in the way
    slots: tuple[int, int, int]
    alphabets: tuple[int, int, int]
    promote: int
    inject: int
    mutations: int
    tape: Tape
    dice: Dice


@inlined
def _score(machine: Machine, cohort: Cohort, member: int) -> None:
    """Score a member by dark lamps × (squares to the nearest + 1), and then by length. Lower is better."""
    genome = cohort.genomes[member]
    length = 0
    for routine in range(3):
        for command in genome[routine, : genome[routine, SIZE]]:
            length += command != EMPTY
    run = run_code(machine, genome, cohort.tape)
    cohort.scores[member] = (
        count_bits(run.dark) * (nearest(cohort.distances, run.state, run.dark) + 1) * _LENGTHS + length
    )


@inlined
def _change(genome: Code, place: int, cohort: Cohort) -> None:
    routine = 0
    while place >= cohort.slots[routine]:
        routine, place = routine + 1, place - cohort.slots[routine]
    alphabet = cohort.alphabets[routine]
    digit = below(cohort.dice, alphabet + 1)
    genome[routine, place] = EMPTY if digit == alphabet else as_command(digit, alphabet)


@inlined
def select_best(order: Whole, scores: Whole, count: int) -> None:
    """Bring the `count` lowest scores to the front without sorting them: Hoare's quickselect."""
    low, high = 0, len(order) - 1
    while low < high:
        pivot = scores[order[(low + high) // 2]]
        left, right = low, high
        while left <= right:
            while scores[order[left]] < pivot:
                left += 1
            while scores[order[right]] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        low, high = left if right < count - 1 else low, right if count - 1 < left else high


@entry_point
def rescore(machine: Machine, cohort: Cohort, member: int) -> None:
    _score(machine, cohort, member)
    select_best(cohort.order, cohort.scores, cohort.promote)


@entry_point
def breed(machine: Machine, cohort: Cohort, generations: int, is_first: bool) -> None:
    """Each generation keeps the `promote` best, and replaces the rest with mutants of those and random programs."""
    places = cohort.slots[0] + cohort.slots[1] + cohort.slots[2]
    dice = cohort.dice
    for generation in range(generations):
        for rank in range(cohort.promote, len(cohort.order)):
            genome = cohort.genomes[cohort.order[rank]]
            if rank < cohort.promote + cohort.inject or (is_first and generation == 0):
                for place in range(places):
                    _change(genome, place, cohort)
            else:
                copy_code(cohort.genomes[cohort.order[below(dice, cohort.promote)]], genome)
                for _ in range(1 + below(dice, cohort.mutations)):
                    _change(genome, below(dice, places), cohort)
            _score(machine, cohort, cohort.order[rank])
        select_best(cohort.order, cohort.scores, cohort.promote)


class ClassicIsland:
    def __init__(self, board: Board, machine: Machine, settings: LightbotSettings, rng: np.random.Generator) -> None:
        genomes = blank_code(settings.cohort)
        tiles = np.array(board.poses)[:, None, :2]
        genomes[..., :SIZE] = EMPTY
        genomes[..., SIZE] = settings.slots
        self._machine = machine
        self._is_new = True
        self._cohort = Cohort(
            genomes=genomes,
            scores=np.full(settings.cohort, 2**62),
            order=np.arange(settings.cohort),
            distances=np.abs(tiles - board.lamps).sum(axis=2).astype(np.int16),
            slots=settings.slots,
            alphabets=alphabets(settings.recursion),
            promote=settings.promote,
            inject=settings.inject,
            mutations=settings.mutations,
            tape=new_tape(),
            dice=new_dice(rng),
        )

    def advance(self, generations: int) -> int:
        breed(self._machine, self._cohort, generations, self._is_new)
        self._is_new &= not generations
        return generations * (len(self._cohort.order) - self._cohort.promote)

    @property
    def best(self) -> Code:
        return np.array(self._cohort.genomes[self._cohort.scores.argmin()])

    @property
    def rank(self) -> int:
        return int(self._cohort.scores.min())

    def adopt(self, code: Code, wins: bool) -> None:
        member = int(self._cohort.order[-1])
        self._cohort.genomes[member, :, :SIZE] = np.where(np.arange(SIZE) < code[:, SIZE:], code[:, :SIZE], EMPTY)
        rescore(self._machine, self._cohort, member)
