"""Runs Oscar's benchmarks and reports their results. docs/benchmarks.md describes the method."""
