"""Pod racing in the viewer."""
