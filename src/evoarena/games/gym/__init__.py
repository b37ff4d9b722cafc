"""Evolving policies for Gymnasium environments."""
