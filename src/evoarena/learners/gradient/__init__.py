"""The learner that follows the policy gradient, by PPO."""
