"""Hosted games, which run in their own runtime and are stepped through a pipe. See docs/protocol.md."""
