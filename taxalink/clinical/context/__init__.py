"""The engine of the context rules, which read prose. docs/context.md gives their format."""
