"""Machine-checked proofs about the formulas, the rules of `spec` and of the engine, and the error bounds.

| Package | Job | Trusted |
|---|---|---|
| `kernel` | Decides what counts as proved, for every dimension | Yes |
| `writing` | Pages of hypotheses and steps, the search for certificates, printing | Only to show what was checked |
| `checks` | A second check of the same terms in SymPy, at small sizes; witnesses; worked examples | For the examples |
| `coq` | Writes the theorems, the engine's rules and the lemmas on floats for Coq | To print the statements |
| `theorems` | The mathematics that the kernel proves | No |
| `solver` | Runs code that branches on symbols, at given sizes, and puts claims about it to z3 | Yes |
| `propositions` | The claims that z3 proves | To say what their words say |
| `rounding` | Runs float code on symbols for every way of rounding, and proves inequalities about it | Yes |
| `bounds` | The error bounds that are proved so, and the list of all of them | To say what their words say |
"""
