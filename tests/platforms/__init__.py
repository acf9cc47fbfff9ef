"""The tests on other platforms. `make test-platforms` runs them."""
