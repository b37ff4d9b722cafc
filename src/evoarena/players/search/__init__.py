"""Search at play time, on top of a learned value function. docs/search.md says how it works."""
