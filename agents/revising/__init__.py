"""Makes a new version of a report, and leaves alone all that need not change."""
