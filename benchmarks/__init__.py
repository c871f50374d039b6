"""The measurements behind docs/benchmarks.md. Each module prints Markdown tables."""
