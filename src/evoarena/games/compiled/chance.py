"""Finding chance that does not come from the dice, however rarely its line runs."""

from collections.abc import Sequence
from types import FunctionType, ModuleType

from evoarena.games.compiled.places import places_in, shown
from evoarena.games.compiled.references import values_loaded

_SOURCES = ("random.", "_random.", "numpy.random.", "secrets.")


def hidden_chance(functions: Sequence[FunctionType]) -> str | None:
    """Give a message about the first use of `random` or `np.random`, also under an alias, or None if there is none."""
    for function in functions:
        for value, place in zip(values_loaded(function), places_in(function), strict=True):
            if _is_random(value):
                return (
                    f"{function.__name__} uses chance that is not the dice's, so its episodes cannot be repeated; "
                    f"draw all chance from uniform(dice), as in int(6 * custom.uniform(dice)){shown(place)}"
                )
    return None


def _is_random(value: object) -> bool:
    """Whether a value is a module of random numbers, a random generator, or a method of a generator."""
    if isinstance(value, ModuleType):
        return f"{value.__name__}.".startswith(_SOURCES)
    owners = (value, type(value), type(getattr(value, "__self__", None)))
    return any(f"{getattr(owner, '__module__', '')}.".startswith(_SOURCES) for owner in owners)
