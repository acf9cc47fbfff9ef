import sys

import faiss
import h5py
import numpy as np

with h5py.File(sys.argv[1]) as file:
    rows, queries = file["train"][:], file["test"][:]
index = faiss.index_factory(rows.shape[1], "SQ8")  # 8 bits for each number
index.train(rows)
index.add(rows)
np.save(sys.argv[2], index.search(queries, 10)[1])
