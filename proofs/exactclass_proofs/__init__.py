"""Machine-checked proofs about the functions in `exactclass.formulas`.

| Package | Job | Trusted |
|---|---|---|
| `kernel` | Decides what counts as proved, for every dimension | Yes |
| `writing` | Pages of hypotheses and steps, the search for certificates, printing | Only to show what was checked |
| `checks` | A second, independent check in SymPy; witnesses and counterexamples | No |
| `theorems` | The mathematics | No |
"""
