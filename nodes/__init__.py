"""The steps of the research graph, and their wiring."""
