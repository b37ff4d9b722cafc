"""Life's stored forms: checkpoints, files of creatures and the log of species."""
