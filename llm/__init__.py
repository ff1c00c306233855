"""Calling models: limits, retries, structured output and the budget."""
