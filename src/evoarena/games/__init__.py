"""Games: the one interface, the kinds that users bring, and self-play."""
