"""The differential run against the independent oracle: `make soak`."""
