"""Where a run starts, if not from random weights: from another agent, from examples of play, or from both."""
