"""The commands of the game page. The page names a run or an example, and never a game's file."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from evoarena.brains.controls import MAX_OUTPUTS
from evoarena.games.senses import MAX_SENSES
from evoarena.games.spec import MAX_PLAYERS
from evoarena.viewer.stream import Command, Name

Index = Annotated[int, Field(ge=0, lt=MAX_OUTPUTS)]
Seat = Annotated[int, Field(ge=0, lt=MAX_PLAYERS)]
Place = Annotated[float, Field(ge=-1e30, le=1e30)]
Side = Annotated[float, Field(ge=1e-30, le=1e30)]
Players = Annotated[list[str], Field(max_length=MAX_PLAYERS)]


class OpenGame(Command):
    """Open a run's game, an example, or else the command line's game. Unfit `seats` are replaced by the defaults."""

    type: Literal["open"]
    run: Name | None = None
    example: Name | None = None
    seats: Players = Field(default=[])


class FillSeats(Command):
    """Start an episode with these players."""

    type: Literal["seats"]
    seats: Players


class Restart(Command):
    type: Literal["restart"]


class Wait(Command):
    """Set whether the game waits for a person's move before each step."""

    type: Literal["wait"]
    waits: bool


class WatchSeat(Command):
    type: Literal["watch"]
    seat: Seat
    mind: bool
    thoughts: bool = True


class KnockOut(Command):
    type: Literal["blind"]
    groups: list[str] = Field(max_length=MAX_SENSES)


class Press(Command):
    """A key goes down. `value` is from −1 to 1, or an option's index. `seat` defaults to the person to move."""

    type: Literal["press"]
    action: Index
    value: float = Field(ge=-1, lt=MAX_OUTPUTS)
    seat: Seat | None = None


class Release(Command):
    type: Literal["release"]
    action: Index
    seat: Seat | None = None


class Click(Command):
    """A click at a point of the drawing, in the game's own units."""

    type: Literal["click"]
    x: Place
    y: Place


class Hover(Command):
    """The mouse's position, or None if it is off the drawing. `bounds` are the drawing's x, y, width and height."""

    type: Literal["hover"]
    point: tuple[Place, Place] | None = None
    bounds: tuple[Place, Place, Side, Side] = (0, 0, 1, 1)


class Rest(Command):
    """Set the option that a choice takes while no key is down. With None, the choice keeps its last option."""

    type: Literal["rest"]
    action: Index
    option: Index | None


class Go(Command):
    """Move with what is chosen, or go on to the next episode."""

    type: Literal["go"]


class Hint(Command):
    """Let the champion's search think about the person's move."""

    type: Literal["hint"]


class TakeBack(Command):
    type: Literal["takeBack"]


class SetStrength(Command):
    """Set the champion's strength. With `adapts`, the strength then follows the person's results."""

    type: Literal["strength"]
    strength: float = Field(ge=0, le=1)
    adapts: bool = False


class SaveMoves(Command):
    type: Literal["saveMoves"]


_Moves = Press | Release | Click | Hover | Rest | Go | Hint | TakeBack
_Commands = OpenGame | FillSeats | Restart | Wait | WatchSeat | KnockOut | SetStrength | SaveMoves | _Moves
COMMANDS: TypeAdapter[Any] = TypeAdapter(Annotated[_Commands, Field(discriminator="type")])
