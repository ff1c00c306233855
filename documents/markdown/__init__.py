"""Markdown, read as it is shown."""
