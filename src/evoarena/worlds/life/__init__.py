"""An open-ended grid world in which sparse brains evolve by survival alone."""
