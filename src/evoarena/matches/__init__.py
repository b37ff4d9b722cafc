"""Matches: setting players against each other, and the statistics, ratings, levels and audits that are made of them."""
