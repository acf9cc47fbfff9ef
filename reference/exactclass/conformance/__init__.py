"""Run someone's implementation on our cases, and say whether it is right and why not."""
