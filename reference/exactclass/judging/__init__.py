"""Verdicts on someone else's answers."""
