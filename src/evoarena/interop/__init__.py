"""Any game as a Gymnasium or PettingZoo environment."""
