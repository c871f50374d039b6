"""Stopping a command on Ctrl-C, SIGTERM or SIGHUP, so that it cleans up and loses no work.

The signal raises an exception wherever the program is. A library or a user's function may swallow
that, or turn it into an error of its own, so the signal is also remembered.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_received: list[int] = []


class Stopped(BaseException):
    """The exception for SIGTERM and SIGHUP, as `KeyboardInterrupt` is for Ctrl-C."""


def check_not_stopped() -> None:
    """Raise again if a signal has come. Call this before keeping work that may be cut short."""
    if _received:
        raise KeyboardInterrupt if _received[0] == signal.SIGINT else Stopped


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Turn a signal, and any error that follows it, into a quiet exit with the shell's status."""
    heeded = (s for s in STOP_SIGNALS if signal.getsignal(s) != signal.SIG_IGN)  # as by nohup
    before = {each: signal.signal(each, _stop) for each in heeded}
    try:
        yield
    except (Exception, KeyboardInterrupt, Stopped):
        if _received:
            raise SystemExit(128 + _received[0]) from None
        raise
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
        _received.clear()


def _stop(number: int, _: object) -> None:
    _received.append(number)
    check_not_stopped()
