"""The mathematics, and nothing else.

Each formula is written once, as a textbook writes it: a point is a column. A matrix of several
columns stands for several points, taken one by one. The same functions run on balls, on exact
numbers and on the symbolic terms of the proofs, so none of them validates, looks at a shape or
holds a float.
"""
