"""Who decides at each step: a model, or ranking alone."""
