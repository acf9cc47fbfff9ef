"""Write a theorem as a page of mathematics, find what the kernel needs to accept it, and print it."""
