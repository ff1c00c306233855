"""The model as writer."""
