"""A team of two pods as an agent: a racer's and a blocker's network, evolved in self-play."""
