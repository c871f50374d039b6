"""The one fault inside a labeling function whose message may be shown."""

from taxalink.errors import TaxalinkError


class UsageError(TaxalinkError):
    """A slip in calling the authoring API. The message quotes no note."""
