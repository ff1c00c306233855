"""Ways in for people and programs. They read events and stored runs, and research nothing."""
