"""The value learner, which learns what positions are worth by TD(λ) in self-play, and trains a policy too."""
