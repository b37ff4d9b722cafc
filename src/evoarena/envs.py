"""Games as Gymnasium and PettingZoo environments. Importing this registers Kart-v0. See docs/gymnasium.md."""

from evoarena.errors import needing_extra

with needing_extra("gym"):
    import gymnasium

    from evoarena.interop.gymnasium_envs import GameEnv, GameVectorEnv
    from evoarena.interop.kart_envs import KartEnv, KartParallelEnv, KartVectorEnv
    from evoarena.interop.pettingzoo_envs import GameAECEnv, GameParallelEnv
    from evoarena.interop.pod_envs import PodsParallelEnv

__all__ = [
    "GameAECEnv",
    "GameEnv",
    "GameParallelEnv",
    "GameVectorEnv",
    "KartEnv",
    "KartParallelEnv",
    "KartVectorEnv",
    "PodsParallelEnv",
]

gymnasium.register("Kart-v0", entry_point=f"{__name__}:KartEnv", vector_entry_point=f"{__name__}:KartVectorEnv")
