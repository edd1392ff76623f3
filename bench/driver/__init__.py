"""Runs the rows of the benchmark and reports on them."""
