"""Evaluators: they run jobs, such as scoring a population, on threads, processes or a cluster."""
