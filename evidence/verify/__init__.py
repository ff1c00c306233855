"""Checks a report that anyone wrote against the sources it cites."""
