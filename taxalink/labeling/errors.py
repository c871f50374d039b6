"""Faults of labeling functions."""

from taxalink.errors import TaxalinkError


class UsageError(TaxalinkError):
    """A slip in calling the authoring API. The message quotes no note."""


class FunctionError(TaxalinkError):
    """A labeling function is at fault. The message gives its file and line."""
