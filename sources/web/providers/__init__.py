"""The built-in search providers, one to a module."""
