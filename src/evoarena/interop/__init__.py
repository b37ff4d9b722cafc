"""Taking what was evolved out of evoarena."""
