"""An agent's search in its exports. The files by_hand/rules.* connect the search to the user's game."""
