"""Exports of agents, in formats that other programs load. An exporter reads a policy, and imports no world."""
