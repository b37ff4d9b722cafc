"""An agent's search in its exports. The files rules.* join it to an engine's own rules, each in its language."""
