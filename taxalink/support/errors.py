"""The base exception, and those of users' code."""


class TaxalinkError(Exception):
    """A fault that the user can correct.

    The message names the file, the cause and the remedy. It never quotes patient text.
    """


class UsageError(TaxalinkError):
    """A mistake in calling the authoring API. The message quotes no note."""


class FunctionError(TaxalinkError):
    """A labeling function or an attribute is at fault. The message gives its file and line."""


class ResourceError(FunctionError):
    """A function lacked memory or a file, so the same function may work on the next run."""
