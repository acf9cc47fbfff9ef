"""Machine-checked proofs about the functions in `exactclass.formulas`."""
