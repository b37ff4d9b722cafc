"""Which learner trains a game, and why."""

import itertools
from collections.abc import Mapping
from typing import Any

from evoarena import registry
from evoarena.errors import InputError, suggestion
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import Game, StepCost
from evoarena.learners.evolution.game_settings import GameEvolutionSettings
from evoarena.learners.gradient.gradient_settings import GradientSettings, must_mix
from evoarena.learners.value.survey import survey
from evoarena.learners.value.value_settings import ValueSettings
from evoarena.players.search.layout import obstacle
from evoarena.settings import Settings

AUTO = "auto"
MODELS: dict[str, type[Settings]] = {
    "evolution": GameEvolutionSettings,
    "gradient": GradientSettings,
    "value": ValueSettings,
}

_MANY_SENSES = 24
# Every learner has these, but they choose evolution, as in earlier releases.
_EVOLUTIONS_FIRST = {"learning_rate", "half_life"}


def _owners(key: str) -> list[str]:
    return [learner for learner, model in MODELS.items() if key in model.model_fields and key != "learner"]


def chosen_learner(
    game: Game,
    asked: Mapping[str, Any],
    stored: Mapping[str, Any] | None,
    evaluator: Evaluator,
    inherited: str | None = None,
) -> tuple[str, str]:
    """Give the learner's name and the reason for choosing it, which is "" if the user or a resumed run named it.

    `asked` has the settings that the user gave. `stored` has those of the run that is resumed, if any. `inherited` is
    the learner of the agent that the run starts from, if any.
    """
    if inherited in MODELS and asked.get("learner", AUTO) == AUTO:
        learner = inherited
        reason = "it trained the agent that the run starts from"
    else:
        learner, reason = _choice(game, asked, stored, evaluator)
    for key in sorted(asked.keys() - {"optimizer"}):
        if (owners := _owners(key)) and learner not in owners and game.world not in registry.RECIPES:
            raise InputError(f"setting '{key}' belongs to the learner '{owners[0]}', and this run's is '{learner}'")
    return learner, reason


def _choice(
    game: Game, asked: Mapping[str, Any], stored: Mapping[str, Any] | None, evaluator: Evaluator
) -> tuple[str, str]:
    named = asked.get("learner", AUTO)
    if named != AUTO and named not in registry.LEARNERS:
        raise InputError(f"unknown learner '{named}'{suggestion(str(named), [AUTO, *registry.LEARNERS])}")
    if game.world in registry.RECIPES:
        if named not in (AUTO, "evolution"):
            raise InputError(f"{game.name} is always evolved, and cannot take the learner '{named}'")
        return "evolution", ""
    if stored is not None:
        kept = stored.get("learner", "evolution")
        if named not in (AUTO, kept) or kept not in registry.LEARNERS:
            raise InputError(
                f"the run was trained by the learner '{kept}', and keeps it; add --fresh to start a new run"
            )
        return kept, ""
    if named != AUTO:
        return named, ""
    for learner, key in itertools.product(MODELS, sorted(asked)):
        if _owners(key) == [learner]:
            return learner, f"'{key}' is its setting"
    for key in sorted(asked.keys() & _EVOLUTIONS_FIRST):
        return "evolution", f"'{key}' is its setting, unless you name the learner"
    learner, reason = _by_shape(game, asked, evaluator)
    for key in sorted(asked):
        if (owners := _owners(key)) and learner not in owners:
            return owners[0], f"'{key}' is its setting"
    return learner, reason


def _by_shape(game: Game, asked: Mapping[str, Any], evaluator: Evaluator) -> tuple[str, str]:
    spec = game.spec
    if asked.get("imitate"):
        return "gradient", "its network is large enough to copy a player"
    may_search = (
        not obstacle(spec)
        and not asked.get("stand_ins")
        and all("value" in _owners(key) or not _owners(key) for key in asked)
    )
    if may_search and not evaluator.map(survey, [game])[0].obstacle:
        return "value", "it is a game of turns that a search may copy"
    if spec.structures:
        return "gradient", "the game has a grid or entities, whose layers have many weights"
    if must_mix(spec):
        return "gradient", "the game may hide something from a player, so an agent must be able to mix its moves"
    if game.step_cost > StepCost.LOW:
        return "gradient", "the game's steps are costly, and this learner needs the fewest"
    if len(spec.senses) > _MANY_SENSES:
        return "gradient", f"the game has {len(spec.senses)} senses, which need a larger network than evolution's"
    return "evolution", "the game has few senses and cheap steps"
