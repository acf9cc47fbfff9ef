"""The trusted kernel. Read it in this order: `terms`, `normal_form`, `axioms`, `facts`.

Give each dimension a size of 1 or more, and each symbol a real matrix of its shape. Outside their
domains, such as the inverse of a singular matrix, functions take any value of the right shape.
A quotient a/b means a·b⁻¹. Then a `Fact` is true whenever its hypotheses are, and so in
particular wherever both its sides are defined.
"""
