"""The life world in the viewer."""
