"""The settings that every learner has in a user's game. docs/training.md says what each one means."""

import functools
import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, TypeVar, cast

import numpy as np
from pydantic import Field, field_validator

from evoarena.errors import InputError, Notify, suggestion
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import LONG_WAIT, Game
from evoarena.games.normalisation import Moments
from evoarena.games.spec import RANDOM, Spec
from evoarena.matches.runner import Runner
from evoarena.runs.run_settings import RunSettings
from evoarena.runs.storage.forms import Form, Number, finite_array, validated
from evoarena.settings import Settings

Model = TypeVar("Model", bound="GameRunSettings")


class GameRunSettings(RunSettings):
    """The settings that all learners share.

    `preset` is the game's name. The defaults here are for runs that were stored without a setting.
    """

    CHANGEABLE = RunSettings.CHANGEABLE | {"validation_episodes", "objective"}
    spec: ClassVar[Spec]

    validation_episodes: int = Field(default=24, ge=1, le=10_000)
    objective: Literal["return", "wins"] = "wins"
    stand_ins: str = Field(default="", max_length=10_000)  # as in "hero=bot, guard=idle", since settings are flat
    from_agent: str = Field(default="", max_length=10_000)
    imitate: str = Field(default="", max_length=10_000)

    @field_validator("stand_ins", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            return ", ".join(f"{role}={script}" for role, script in given.items())
        return ", ".join(map(str, given)) if isinstance(given, list | tuple) else given

    @field_validator("stand_ins")
    @classmethod
    def _of_this_game(cls, text: str) -> str:
        pairs = _pairs(text)
        players = [*cls.spec.scripted, RANDOM]
        for role, script in pairs.items():
            if not cls.spec.roles:
                raise InputError("a stand-in plays a role, and the game declares no roles")
            if role not in cls.spec.role_names:
                raise InputError(
                    f"it should be role=script, and '{role}' is not a role{suggestion(role, cls.spec.role_names)}"
                )
            if script not in players:
                raise InputError(f"'{script}' is no scripted player{suggestion(script, players)}")
        if pairs and len(pairs) == len(cls.spec.role_names):
            raise InputError("it leaves no role to train")
        return ", ".join(f"{role}={pairs[role]}" for role in cls.spec.role_names if role in pairs)

    @property
    def has_origin(self) -> bool:
        """Whether the run starts from something better than random weights."""
        return bool(self.from_agent or self.imitate)

    @property
    def scripts_by_role(self) -> dict[str, str]:
        return _pairs(self.stand_ins)

    @property
    def trained_teams(self) -> list[int]:
        return self.spec.teams_without(self.scripts_by_role)

    def unused(self) -> dict[str, str]:
        unused = {} if self.spec.roles else {"stand_ins": "a game without roles"}
        return super().unused() | unused | ({} if self.spec.is_contest else {"objective": "a game that nobody wins"})


def _pairs(text: str) -> dict[str, str]:
    parts = (part.partition("=") for part in text.split(",") if part.strip())
    return {role.strip(): script.strip() for role, _, script in parts}


def settings_model(base: type[Model], game: Game) -> type[Model]:
    """Combine a learner's settings and the game's own into one model, whose `spec` is the game's."""
    return cast(type[Model], _combined(base, game.settings_model, game.spec))


@functools.cache
def _combined(base: type[GameRunSettings], own: type[Settings], spec: Spec) -> type[GameRunSettings]:
    def reduce(self: Settings) -> tuple[Any, ...]:
        return _rebuilt, (base, own, spec, self.model_dump())

    names = {"__module__": __name__, "CHANGEABLE": base.CHANGEABLE | own.CHANGEABLE, "spec": spec, "__reduce__": reduce}
    return type(base.__name__, (base,) if own is Settings else (base, own), names)


def _rebuilt(base: type[GameRunSettings], own: type[Settings], spec: Spec, values: dict[str, Any]) -> GameRunSettings:
    return _combined(base, own, spec).model_construct(**values)


def annealed(done: int, half_life: int) -> float:
    """Give the share of a learning rate that is left: 1 / √(1 + 3 × done / half_life), or 1 if `half_life` is 0."""
    return 1 / math.sqrt(1 + 3 * done / half_life) if half_life else 1.0


def usual_objective(game: Game, evaluator: Evaluator) -> str:
    """Give the default objective: "wins" in a contest with a `winner` and no reward in random play, else "return"."""
    if not (game.spec.has_winner and game.spec.is_contest):
        return "return"
    runner = Runner(game, evaluator)
    return "return" if runner.play(RANDOM, runner.fresh_round(RANDOM, 0, "objective", 64)).returns.any() else "wins"


def announce_if_slow(game: Game, episodes: int, notify: Notify) -> None:
    if (seconds := game.seconds_for(episodes)) > LONG_WAIT:
        notify(
            f"{game.name} is slow, so even the shortest run needs {seconds:,.0f} s or more on one worker: the first "
            "epoch and its validation always finish, whatever the time limit."
        )


class _StoredMoments(Form):
    steps: Number
    mean: Annotated[Any, finite_array(np.float64)]
    variance: Annotated[Any, finite_array(np.float64)]
    floor: Annotated[Any, finite_array(np.float64)]


def restored_moments(state: Any, like: Moments) -> Moments:
    """Read the senses' running normalisation from a checkpoint's "task". Raises InputError if it does not fit."""
    validated(_StoredMoments, state, "the normalisation")
    moments = like._replace(**{name: state[name] for name in like.state()})
    if {len(part) for part in moments[1:4]} != {len(like.mean)} or min(moments.steps, *moments.variance) < 0:
        raise InputError("the normalisation does not fit the senses")
    return moments
