"""Numbers and dates: reading them, finding them in passages and tables, and recomputing them."""
