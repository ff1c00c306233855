"""Checking claims against passages, and citing them."""
