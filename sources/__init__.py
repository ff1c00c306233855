"""Finding and reading sources, and ranking their passages."""
