"""The things that can be judged: labels, probabilities, neighbours, a covariance, and so on.

Each `Quantity` states in one place its name, where a fitted model keeps it, its true value, its allowance, and what is
free in it, such as a sign. `catalogue` lists them for `judge`, `check`, the protocol, the vectors and the commands.
"""
