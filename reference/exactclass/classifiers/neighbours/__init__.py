"""The stages of k-NN: `search` rules rows out, `ranking` finds the k nearest, `voting` decides."""
