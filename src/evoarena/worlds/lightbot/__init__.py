"""Lightbot: the shortest program that lights every lamp."""
