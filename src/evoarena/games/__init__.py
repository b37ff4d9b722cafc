"""The interface that every game has, and a back end for each kind of game that users bring."""
