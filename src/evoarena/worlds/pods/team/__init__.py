"""A team of two pods as an agent: a racer's and a blocker's network, trained by self-play."""
