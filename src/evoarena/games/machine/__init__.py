"""Games in machine code, compiled from Python or C. They are stepped beside the network, with no Python in between."""
