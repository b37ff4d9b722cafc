"""Our worlds as Gymnasium and PettingZoo environments."""
