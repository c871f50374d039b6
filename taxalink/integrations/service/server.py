"""Running the HTTP service until a signal ends it."""

import logging
import os
import signal
import socket
from collections.abc import Sequence
from contextlib import closing
from ipaddress import ip_address

import uvicorn

from taxalink.integrations.service.app import create_app
from taxalink.integrations.service.connection import Connection
from taxalink.integrations.service.guard import Guard
from taxalink.integrations.service.workers import Workers
from taxalink.pipeline.batch import Setup
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

TOKEN = "TAXALINK_TOKEN"


def serve(setup: Setup, host: str, port: int, jobs: int, queue: int, hosts: Sequence[str]) -> None:
    """Start the workers, and answer requests until SIGTERM or Ctrl-C.

    Args:
        setup: What each worker loads its pipeline from.
        host, port: The address to listen on. Port 0 takes a free one.
        jobs: The number of worker processes.
        queue: The most requests to hold at once.
        hosts: Further names by which clients reach the service.
    """
    token = os.environ.get(TOKEN, "").strip()
    with _bound(host, port, shared=bool(hosts), token=token) as listener:
        address, port, *_ = listener.getsockname()
        if jobs > 1:
            os.environ["OMP_NUM_THREADS"] = "1"  # for the workers: each has one core
        with closing(Workers(setup, jobs)) as workers:
            names = [host, *hosts, *[socket.gethostname()] * bool(token)]
            app = Guard(create_app(workers, token=bool(token)), names, token, queue)
            # The access log would hold queries, and h11 limits the size of headers.
            server = uvicorn.Server(
                uvicorn.Config(app, http=Connection, ws="none", log_config=None, access_log=False)
            )
            for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn raises them again at its end
                signal.signal(number, server.handle_exit)
            listener.listen(server.config.backlog)
            shown = f"[{address}]" if ":" in address else address
            log.info("Serving on http://%s:%d", shown, port)
            server.run([listener])


def _bound(host: str, port: int, *, shared: bool, token: str) -> socket.socket:
    try:
        found = socket.getaddrinfo(
            host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
    except (OSError, UnicodeError):
        raise TaxalinkError(f"--host {host!r} is not an address or a known host name.") from None
    family, kind, protocol, _, address = min(found)  # IPv4 first
    if not token and (shared or not ip_address(address[0]).is_loopback):
        raise TaxalinkError(
            f"others could reach this service, so it needs a token. Set {TOKEN} to a long random "
            "secret, or leave out --host and --allow-host."
        )
    # With its protocol named, so that asyncio switches off Nagle's delay for each connection.
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise TaxalinkError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Check --port and --host."
        ) from None
    return listener
