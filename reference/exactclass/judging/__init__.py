"""Verdicts on someone else's answers.

`judge` reads the answers and states the `Standard` that they are held to. A `Trial` compares each of the `quantities`
with the `truth` under one convention, `search` picks the convention, and `report` and `summary` give the result.
"""
