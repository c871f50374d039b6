"""The service closes the connection of a client that stalls, and of no other."""

import asyncio
from contextlib import suppress

import pytest
import uvicorn
from starlette.responses import Response
from uvicorn.server import ServerState

from taxalink.integrations.service import connection, guard

WAIT = 0.3
GET = b"GET /health HTTP/1.1\r\nHost: localhost\r\n"
POST = b"POST /annotate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
LONG_BODY = b"Content-Length: 900000\r\n\r\n"


async def app(scope, receive, send):
    await asyncio.sleep(WAIT * 3 * (scope["path"] == "/slow"))
    await Response(b"." * (50_000_000 if scope["path"] == "/large" else 1))(scope, receive, send)


@pytest.fixture
def converse(monkeypatch):
    """Send some bytes, and more until the server hangs up. Return what it answered."""
    monkeypatch.setattr(connection, "SECONDS_TO_WAIT", WAIT)
    monkeypatch.setattr(guard, "_SECONDS_A_BODY", WAIT)
    monkeypatch.setattr(guard, "_SECONDS_TO_DRAIN", WAIT)
    config = uvicorn.Config(guard.Guard(app, [], "", 1), ws="none", log_config=None)
    state = ServerState()

    async def talk(first, repeated, reads=True):
        listener = await asyncio.get_running_loop().create_server(
            lambda: connection.Connection(config, state, {}), "127.0.0.1"
        )
        async with listener, asyncio.timeout(60):
            reader, writer = await asyncio.open_connection(*listener.sockets[0].getsockname())
            writer.write(first)
            answer = asyncio.create_task(reader.read(100 * reads))
            await asyncio.sleep(WAIT / 10)
            while state.connections:
                writer.write(repeated)
                await asyncio.sleep(WAIT / 10)
            with suppress(ConnectionError):
                await answer
            writer.close()
            return b"" if answer.exception() else answer.result()

    return lambda *arguments, **options: asyncio.run(talk(*arguments, **options))


@pytest.mark.parametrize(
    ("first", "repeated", "status"),
    [
        (b"", b"", b""),
        (GET, b"X-More: 1\r\n", b""),
        (GET + b"\r\n" + GET, b"X-More: 1\r\n", b"200"),
        (POST + LONG_BODY, b" ", b"408"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\n \r\n", b"408"),
        (GET + LONG_BODY, b" ", b"200"),
        (POST.replace(b"json", b"pdf") + LONG_BODY, b" ", b"415"),
        (GET.replace(b"health", b"slow") + b"\r\n", b"", b"200"),
    ],
    ids=["silent", "headers", "next", "body", "chunks", "unread", "refused", "slow work"],
)
def test_no_request_holds_a_connection_for_ever(converse, first, repeated, status):
    assert converse(first, repeated)[9:12] == status


def test_a_client_that_does_not_read_its_answer_is_dropped(converse):
    assert converse(GET.replace(b"health", b"large") + b"\r\n", b"", reads=False) == b""
