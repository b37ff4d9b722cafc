"""Which learner trains a game, and why."""

from collections.abc import Mapping
from typing import Any

from evoarena import registry
from evoarena.errors import InputError, suggestion
from evoarena.games.game import Game
from evoarena.learners.evolution.game_settings import GameEvolutionSettings
from evoarena.learners.gradient.gradient_settings import GradientSettings, must_mix
from evoarena.settings import Settings

AUTO = "auto"
MODELS: dict[str, type[Settings]] = {"evolution": GameEvolutionSettings, "gradient": GradientSettings}

_MANY_SENSES = 24
_EVOLUTIONS_FIRST = {"learning_rate", "half_life"}  # both learners have these, and earlier releases only evolved


def chosen_learner(game: Game, asked: Mapping[str, Any], stored: Mapping[str, Any] | None) -> tuple[str, str]:
    """The learner, and the reason unless the user named it. `stored` has the settings of any run that is resumed."""
    learner, reason = _choice(game, asked, stored)
    for other, model in MODELS.items():
        for key in sorted(asked.keys() & model.model_fields.keys() - MODELS[learner].model_fields.keys() - {"learner"}):
            if game.world not in registry.RECIPES and key != "optimizer":
                raise InputError(f"setting '{key}' belongs to the learner '{other}', and this run's is '{learner}'")
    return learner, reason


def _choice(game: Game, asked: Mapping[str, Any], stored: Mapping[str, Any] | None) -> tuple[str, str]:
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
    for learner, other in (("evolution", "gradient"), ("gradient", "evolution")):
        own = MODELS[learner].model_fields.keys() - MODELS[other].model_fields.keys() - {"learner"}
        for key in sorted(asked.keys() & own):
            return learner, f"'{key}' is its setting"
    for key in sorted(asked.keys() & _EVOLUTIONS_FIRST):
        return "evolution", f"'{key}' is its setting, unless you name the learner"
    return _by_shape(game)


def _by_shape(game: Game) -> tuple[str, str]:
    spec = game.spec
    if spec.structures:
        return "gradient", "the game has a grid or entities, whose layers have many weights"
    if must_mix(spec):
        return "gradient", "the game may hide something from a player, so an agent must be able to mix its moves"
    if not game.has_cheap_steps:
        return "gradient", "the game's steps are costly, and it learns the most from each"
    if len(spec.senses) > _MANY_SENSES:
        return "gradient", f"the game has {len(spec.senses)} senses, which need a larger network than evolution's"
    return "evolution", "the game has few senses and cheap steps"
