"""The value learner: what positions are worth, by temporal differences in self-play, and a policy beside it."""
