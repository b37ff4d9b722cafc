"""Pictures of runs, from their run.csv."""
