"""The learner that evolves a population of genomes."""
