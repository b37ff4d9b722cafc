"""Where a population is scored."""
