"""Games that are machine code, from Python or from C, stepped beside the network without Python in between."""
