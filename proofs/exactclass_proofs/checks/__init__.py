"""Checks on matrices of given sizes. They share the terms with the kernel, and none of its reasoning."""
