"""Players: whatever decides for seats of a batch of episodes."""
