"""The exceptions that users may see."""


class TaxalinkError(Exception):
    """An error that the user can correct.

    The message names the file, the cause and the remedy. It never quotes patient text.
    """


class UsageError(TaxalinkError):
    """A mistake in calling the authoring API. The message quotes no note."""


class FunctionError(TaxalinkError):
    """An error in a labeling function or an attribute. The message gives its file and line."""


class ResourceError(FunctionError):
    """A function's failure for lack of memory or a file. The next run may succeed."""
