"""The view of a user's game, in any language, or of a Gymnasium environment."""
