"""Ranking, the index of the user's files, and the memory of earlier runs."""
