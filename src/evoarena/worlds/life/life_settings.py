"""Every constant of the life world. docs/life.md says what each means."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evoarena.errors import InputError, suggestion
from evoarena.runs.run_settings import RunSettings, Share, Weight

MAX_MIDDLE = 248
Side = Annotated[int, Field(ge=8, le=2000)]
Ticks = Annotated[int, Field(ge=1, le=10**9)]
Energy = Annotated[float, Field(gt=0, le=1e9)]

_GROUND = {"preset", "seed", "width", "height", "terrain", "max_food", "max_terrain_cost", "region_size", "wall_share"}
_PATCHES = {"rich_patches", "poison_patches", "patch_radius", "patch_speed"}
_ROOM = {"max_population", "max_connections", "middle_nodes", "poor_share", "census_ticks"}


Preset = Literal["classic", "predators", "foragers"]


class LifeSettings(RunSettings):
    """Each default is how the world behaved before that setting existed, since stored runs rely on the defaults."""

    preset: Preset = "classic"
    checkpoint_seconds: float = Field(default=10.0, ge=0)
    keep_checkpoints: int = Field(default=6, ge=2)

    width: Side = 100
    height: Side = 100
    terrain: str = Field(default="uniform", min_length=1)
    max_food: Weight = 1.0
    max_terrain_cost: Weight = 0.1
    region_size: float = Field(default=25, ge=2, le=2000)
    poor_share: Share = 0.35
    wall_share: float = Field(default=0.08, ge=0, le=0.9)

    rich_patches: int = Field(default=0, ge=0, le=100_000)
    poison_patches: int = Field(default=0, ge=0, le=100_000)
    patch_radius: float = Field(default=10, ge=1, le=100)
    patch_speed: float = Field(default=0.5, ge=0, le=100)
    rich_food: Weight = 2.0
    poison: Weight = 3.0
    hidden_food: bool = False
    taste_chance: Share = 0.22

    seeding_ticks: Ticks = 100
    seeding_count: int = Field(default=196, ge=0, le=10**7)
    seeding_corner: int = Field(default=30, ge=1, le=2000)
    seeding_energy: Energy = 20.0
    established_count: int = Field(default=1000, ge=0, le=10**6)
    seeding_age_limit: int = Field(default=1000, ge=0, le=10**9)
    established_generation: int = Field(default=10, ge=0, le=10**9)
    late_seeding_tick: int = Field(default=0, ge=0, le=10**9)
    probation_ticks: int = Field(default=0, ge=0, le=10**9)
    collapse_share: Share = 0.0

    max_population: int = Field(default=10_000, ge=1, le=1_000_000)
    max_energy: Energy = 10_000.0
    max_seen_energy: Energy = 5_100.0
    age_limit: int = Field(default=5_000, ge=0, le=10**9)
    upkeep: Weight = 0.0
    move_cost: Weight = 0.1
    turn_cost: Weight = 0.1
    attack_cost: Weight = 1.0
    birth_cost: Weight = 0.5
    blocked_cost: Weight = 0.1
    signal_cost: Weight = 0.0
    steal_share: float = Field(default=0.1, ge=0, le=1000)
    steal_efficiency: Share = 0.5
    child_share: float = Field(default=1 / 3, gt=0, lt=1)
    blocking_neighbours: Literal[0, 4, 8] = 8
    marks: Literal["intact", "own", "swapped", "blank"] = "intact"
    mark_reach: int = Field(default=0, ge=0, le=20)
    mark_fade: Share = 0.0

    middle_nodes: int = Field(default=100, ge=1, le=MAX_MIDDLE)
    first_connections: int = Field(default=90, ge=1)
    max_connections: int = Field(default=500, ge=1, le=1000)
    first_weight: Weight = 23.5
    max_weight: Weight = 127.0
    mutation_rate: Share = 0.1
    weight_step: Share = 0.1

    census_ticks: Ticks = 100
    frozen_ticks: Ticks = 1000
    species_distance: Share = 0.5
    species_size: int = Field(default=20, ge=1)

    @property
    def has_patches(self) -> bool:
        return self.rich_patches + self.poison_patches > 0

    @property
    def collapse_population(self) -> float:
        """The population below which a world is seeded again, or 0 if it never is."""
        return self.collapse_share * self.established_count * (self.seeding_count > 0)

    @model_validator(mode="after")
    def _check_brains(self) -> Self:
        if self.first_connections > (most := min(self.max_connections, 13 * self.middle_nodes)):
            raise ValueError(f"first_connections must be at most {most}, given max_connections and middle_nodes")
        return self


LifeSettings.CHANGEABLE = frozenset(LifeSettings.model_fields) - _GROUND - _PATCHES - _ROOM

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {"late_seeding_tick": 2000, "probation_ticks": 2000, "collapse_share": 0.1},
    "predators": {
        "collapse_share": 0.1,
        "attack_cost": 0.02,
        "steal_share": 0.3,
        "steal_efficiency": 0.95,
        "blocking_neighbours": 0,
        "max_energy": 100,
        "age_limit": 300,
        "mutation_rate": 0.3,
    },
    "foragers": {
        "width": 46,
        "height": 46,
        "max_food": 2,
        "max_terrain_cost": 0,
        "rich_patches": 1,
        "poison_patches": 3,
        "hidden_food": True,
        "mark_reach": 1,
        "mark_fade": 0.6,
        "seeding_ticks": 20,
        "seeding_count": 50,
        "seeding_corner": 40,
        "established_count": 200,
        "collapse_share": 0.1,
        "max_population": 1600,
        "max_energy": 20,
        "max_seen_energy": 1,
        "age_limit": 200,
        "move_cost": 0.05,
        "turn_cost": 0.02,
        "birth_cost": 1,
        "blocking_neighbours": 0,
        "middle_nodes": 4,
        "first_connections": 5,
        "max_connections": 10,
        "first_weight": 5,
    },
}


def settings_of(values: Mapping[str, Any]) -> LifeSettings:
    """The settings of the preset that `values` names, by default "classic", changed by the rest of `values`."""
    if (preset := str(values.get("preset", "classic"))) not in PRESETS:
        raise InputError(f"unknown preset '{preset}'{suggestion(preset, PRESETS)}")
    return LifeSettings.parse(PRESETS[preset] | dict(values))
