"""Our worlds for other learners. Importing this registers Kart-v0 with Gymnasium. See docs/gymnasium.md."""

from evoarena.errors import needing_extra

with needing_extra("gym"):
    import gymnasium

    from evoarena.interop.envs.kart import KartEnv, KartParallelEnv, KartVectorEnv
    from evoarena.interop.envs.pods import PodsParallelEnv

__all__ = ["KartEnv", "KartParallelEnv", "KartVectorEnv", "PodsParallelEnv"]

gymnasium.register("Kart-v0", entry_point=f"{__name__}:KartEnv", vector_entry_point=f"{__name__}:KartVectorEnv")
