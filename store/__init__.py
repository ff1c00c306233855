"""Where a run keeps what it has done, in memory or in a database."""
