"""Agents in formats that other programs load. Each reads a policy, and knows no world."""
