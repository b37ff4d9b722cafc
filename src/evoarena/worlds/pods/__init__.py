"""Pod racing, by the rules of the contest Mad Pod Racing."""
