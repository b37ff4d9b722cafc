"""Drawing algebra questions, and putting them in the form that senses take."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.worlds.kart.sim.kart_channels import CHOICES

Wholes = NDArray[np.int64]
Range = tuple[int, int]

SHOWN = 4 + CHOICES  # the rows of a deck that senses show: a, b, c, the template and the choices
ANSWER = SHOWN  # the row that they never show: which choice is right

PLAIN, PLUS, MINUS = 0, 1, -1  # the templates x + b = c, a·x + b = c and a·x − b = c


@dataclass(frozen=True)
class Questions:
    """Arrays with a row a question and a column a kart; `choices` has a third axis. `deck` is what kernels read."""

    deck: Floats
    a: Wholes
    b: Wholes
    c: Wholes
    template: Wholes
    choices: Wholes
    answer: Wholes

    def text(self, question: int, kart: int) -> str:
        at = question, kart
        factor = "" if self.template[at] == PLAIN else self.a[at]
        equation = f"{factor}x {'−' if self.template[at] == MINUS else '+'} {self.b[at]} = {self.c[at]}"
        return equation.replace("-", "−")


def draw_questions(
    rng: np.random.Generator, count: int, *, a_range: Range, b_range: Range, x_range: Range, shared: bool
) -> Questions:
    """Draw questions for eight karts: the same for all if `shared`, else each its own."""
    shape = count, 1 if shared else WIDTH
    # The choices come first and the right one is picked among them, so the choices alone say nothing.
    values = rng.random((*shape, x_range[1] - x_range[0] + 1)).argsort(axis=-1)
    choices = np.sort(values[..., :CHOICES], axis=-1) + x_range[0]
    answer = rng.integers(CHOICES, size=shape)
    x = np.take_along_axis(choices, answer[..., None], axis=-1)[..., 0]
    template = rng.choice([PLAIN, PLUS, MINUS], size=shape)
    a = np.where(template == PLAIN, 1, rng.integers(*a_range, size=shape, endpoint=True))
    b = rng.integers(*b_range, size=shape, endpoint=True)
    c = a * x + np.where(template == MINUS, -b, b)

    c_range = min(a_range[0] * x_range[0] - b_range[1], x_range[0] + b_range[0]), a_range[1] * x_range[1] + b_range[1]
    shown = [_signed(a, (1, a_range[1])), _signed(b, b_range), _signed(c, c_range), template]
    deck = aligned_zeros((count, SHOWN + 1, WIDTH))
    deck[:] = np.stack([*shown, *np.moveaxis(_signed(choices, x_range), -1, 0), answer], axis=1)
    return Questions(
        deck, *(np.repeat(part, WIDTH // shape[1], axis=1) for part in (a, b, c, template, choices, answer))
    )


def _signed(values: Wholes, limits: Range) -> NDArray[np.float64]:
    """Map a range onto −1 to 1."""
    return np.asarray((2 * values - sum(limits)) / max(limits[1] - limits[0], 1))
