"""The kart world in the viewer."""
