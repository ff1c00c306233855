"""Normalising, scripts, terms, sentences and language."""
