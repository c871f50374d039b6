"""The base exception."""


class TaxalinkError(Exception):
    """A fault that the user can mend.

    The message names the file, the cause and the remedy. It never quotes patient text.
    """
