"""Stored runs: start, resume, follow up, batch and queue."""
