"""How a user declares a game in Python."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evoarena.brains.controls import Control
from evoarena.errors import InputError
from evoarena.games.compiled.state import NotCompilableError, StateLayout
from evoarena.games.senses import Sense, flattened, numbered_groups
from evoarena.games.spec import Spec
from evoarena.kernels import dice as kernel_dice
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.dice import Dice


@entry_point
def uniform(dice: Dice) -> float:
    """Give a random number from 0 up to 1. This is a World's only source of chance."""
    return kernel_dice.uniform(dice)


@dataclass(frozen=True, kw_only=True)
class World:
    """A game, as plain Python functions that Numba compiles. docs/your-game.md has the whole contract.

    `state` is a class whose fields are `int`, `float`, `bool`, or arrays with a default. Each of `senses` is a name, a
    `Grid` or `Entities`; `groups` may gather the names for the audit and the mind view. Each of `actions` is a name,
    for a value from −1 to 1, or a `Choice`.

    For one player, `reset(state, dice)` begins an episode, `sense(state, senses)` writes every sense, and
    `act(state, actions, dice)` returns the reward and whether the episode is over. For several players, the last
    two are `sense(state, player, senses)` and `act(state, actions, rewards, dice)`. This `act` reads
    `actions[player, k]`, adds to `rewards[player]` and returns whether the episode is over. An episode is cut off after
    `max_steps`.

    `legal(state, [player,] allowed)` clears the flags of options that must not be taken. Each of `scripted` is
    `player(state, player, actions, dice)`, and fills in its own actions. `draw(state, canvas)` is not compiled.

    `acting(state, player)` says whether a seat decides now. `teams` has a number for each seat, and `roles` a name.
    `winner(state)` gives a team, or −1 for a draw. `click(state, x, y)` gives the option under a point of the drawing,
    or −1, and is not compiled.

    A search needs one of two declarations. `perfect_information` says that the state hides nothing from a player.
    `redeal(state, player, dice)` replaces all that the player cannot see by a new random guess.

    A world that Numba cannot compile runs in plain Python, with a notice. `compiled=False` asks for that: `state()` may
    then give any object, and the functions may use any library. See docs/python.md.
    """

    name: str
    state: type
    senses: Sequence[Sense]
    actions: Sequence[Control]
    max_steps: int
    reset: Callable[..., None]
    sense: Callable[..., None]
    act: Callable[..., Any]
    players: int = 1
    decisions_per_second: float = 1
    legal: Callable[..., None] | None = None
    scripted: Mapping[str, Callable[..., None]] = field(default_factory=dict, hash=False)
    draw: Callable[..., None] | None = None
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    acting: Callable[..., Any] | None = None
    teams: Sequence[int] | None = None
    roles: Sequence[str] | None = None
    winner: Callable[..., Any] | None = None
    perfect_information: bool = False
    redeal: Callable[..., None] | None = None
    click: Callable[..., Any] | None = None
    compiled: bool = True

    def __post_init__(self) -> None:
        if isinstance(self.senses, str) or isinstance(self.actions, str) or not isinstance(self.max_steps, int):
            raise InputError("a world's senses and actions are lists of names, and its max_steps is a whole number")
        object.__setattr__(self, "senses", tuple(self.senses))
        object.__setattr__(self, "actions", tuple(self.actions))
        if not isinstance(self.scripted or {}, Mapping):
            raise InputError("scripted names its players, as in {'chaser': chase}")
        object.__setattr__(self, "scripted", dict(self.scripted or {}))
        for name in ("teams", "roles"):
            if (entries := getattr(self, name)) is not None:
                if isinstance(entries, str | Mapping) or not isinstance(entries, Iterable):
                    raise InputError(f"{name} is a list with an entry for each seat, not {entries!r:.60}")
                object.__setattr__(self, name, tuple(entries))
        optional = self.legal, self.draw, self.acting, self.winner, self.redeal, self.click
        given = [function for function in optional if function is not None]
        if not all(map(callable, [self.reset, self.sense, self.act, *given, *self.scripted.values()])):
            raise InputError(
                "reset, sense, act, legal, draw, acting, winner, redeal, click and each scripted player are functions"
            )
        if not callable(self.state):
            raise InputError(f"a world's state is a class, not {self.state!r:.60}")
        if self.compiled:
            with contextlib.suppress(NotCompilableError):
                StateLayout(self.state).first()
        if not spec_of(self).options and self.legal:
            raise InputError("legal says which options of a Choice are allowed, and the world has no Choice")


def spec_of(world: World) -> Spec:
    senses, structures = flattened(world.senses)
    return Spec(
        name=world.name,
        senses=senses,
        structures=structures,
        actions=tuple(world.actions),
        max_steps=world.max_steps,
        players=world.players,
        decisions_per_second=world.decisions_per_second,
        scripted=tuple(world.scripted),
        groups=numbered_groups(world.groups, senses),
        teams=tuple(world.teams or ()),
        roles=tuple(world.roles or ()),
        has_acting=world.acting is not None,
        has_winner=world.winner is not None,
        has_redeal=world.redeal is not None,
        has_click=world.click is not None,
        perfect_information=bool(world.perfect_information),
    )
