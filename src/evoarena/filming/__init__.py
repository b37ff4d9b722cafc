"""`record`: a world or a game as a page that replays it, or as a GIF. Each view has a module, listed in registry.py."""
