"""`make bench` times each feature beside a peer in the same run. `make bench ONLY=k-NN` picks rows by name."""
