"""The HTTP service. It needs the `serve` extra, which only its modules import."""
