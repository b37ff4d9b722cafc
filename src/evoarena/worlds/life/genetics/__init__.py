"""Life's brains, their mutation and crossover, and the species and lineages that result."""
