"""Finding and reading sources: the web, the user's files and tables, and tools."""
