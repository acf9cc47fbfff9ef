"""The answers of `spec`, quickly. Each method gets them in three steps, and takes along only what is still open.

1. Filter: float code, with an error bound, decides nearly every label.
2. Refine: the functions of `formulas` run on `balls` at a rising precision. `refinement` drives that.
3. Exact: what is still open is a true tie, a true 0, or a value that is halfway between two floats.

`gaussian` serves minimum distance, LDA, QDA and the whitenings, and `neighbours` serves k-NN. They share the `rules`
that turn bounds into decisions, and the bound on a float product in `vectors`.
"""
