"""The built-in bots, and what their searches are made of."""
