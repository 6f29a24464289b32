"""Benchmarks beside the peers. docs/benchmarks.md has the method."""
