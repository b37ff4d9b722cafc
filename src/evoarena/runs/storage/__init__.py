"""A run's folder and its files: settings, checkpoints, run.csv and past champions."""
