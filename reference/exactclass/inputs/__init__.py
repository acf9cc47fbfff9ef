"""Check what users pass in, and take it at its exact value."""
