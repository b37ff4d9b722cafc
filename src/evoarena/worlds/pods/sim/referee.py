"""Refereeing for cg-brutaltester, in its old mode (-o)."""

from collections.abc import Callable, Iterator

from evoarena import seeds
from evoarena.errors import InputError, Notify
from evoarena.worlds.pods.sim.maps import Checkpoints, draw_map
from evoarena.worlds.pods.sim.protocol import Move, as_lines, opening, read_checkpoints
from evoarena.worlds.pods.sim.race import Race


def referee(lines: Iterator[str], say: Callable[[str], None], *, seed: int, server_clock: bool, notify: Notify) -> None:
    """Referee one game. `say` is given whole lines."""
    try:
        race = Race(_agree_on_map(lines, seed), server_clock=server_clock)
    except EOFError:
        raise InputError("the input ended before the game began") from None
    for team in (0, 1):
        say(f"###Input {team}\n{opening(race.checkpoints, race.laps)}")
    while race.winner is None:
        moves: list[str] = []
        for team in (0, 1):
            say(f"###Input {team}\n{as_lines(race.observe(team))}###Output {team} 2\n")
            try:
                moves += [str(Move.parse(next(lines, ""))) for _ in range(2)]
            except InputError as error:
                notify(f"Player {team} loses on turn {race.turn + 1}: {error}")
                say(f"###End {1 - team} {team}\n")
                return
        race.step(moves)
    say(f"###End {race.winner} {1 - race.winner}\n")


def _agree_on_map(lines: Iterator[str], seed: int) -> Checkpoints:
    for line in lines:
        match line.split():
            case ["###Seed", number] if number.removeprefix("-").isdecimal():
                seed = int(number) % 2**64
            case ["###Start", "2"]:
                return draw_map(seeds.stream(seed, "referee"))
            case ["###Validate"]:
                return read_checkpoints(lines)
            case [_, *_]:
                raise InputError(f"expected ###Seed N, ###Start 2 or ###Validate, and got {line.strip()!r:.80}")
    raise EOFError
