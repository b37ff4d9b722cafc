"""Life's rules: the ground, what a creature senses, and what happens in a tick."""
