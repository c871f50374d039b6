"""The checks on every request: its host, token and size, and room in the queue."""

import asyncio
import hmac
import json
import logging
import re
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from taxalink.integrations.service.tasks import RequestError

log = logging.getLogger(__name__)

LARGEST_BODY = 10_000_000  # bytes
_TOO_LARGE = f"the body is past the limit of {LARGEST_BODY // 10**6} MB. Send fewer notes at once."
_SECONDS_A_BODY, _SECONDS_TO_DRAIN = 30, 2
_PUBLIC = ("/", "/health", "/openapi.json")
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]+?)\.?)(?::[0-9]{1,5})?")
_JSON = re.compile(r"(?i)\s*application/([\w.-]+\+)?json\s*(;.*)?")
_ALWAYS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", b"frame-ancestors 'none'"),
    (b"referrer-policy", b"no-referrer"),
]
_BY_STATUS = {
    401: [(b"www-authenticate", b"Bearer")],
    408: [(b"connection", b"close")],
    503: [(b"retry-after", b"1")],
}


class Guard:
    """ASGI middleware that refuses a request before the application sees it.

    Args:
        app: The application.
        hosts: The names that the Host header may give, besides localhost and loopback addresses.
        token: The bearer token, or "" for none. With one, Host may be any IP address.
        queue: The most requests to hold at once.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str], token: str, queue: int) -> None:
        self._app, self._token, self._room = app, token, queue
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def respond(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                added = [*_ALWAYS, *_BY_STATUS.get(message["status"], ())]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            await self._admit(scope, receive, respond)
        except RequestError as error:
            await _refuse(error, receive, respond)
        except Exception as error:  # its message and traceback may quote the note
            log.error(detail := f"a fault in taxalink ({type(error).__name__}).")
            if not started:
                await _refuse(RequestError(500, detail), receive, respond)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if not self._is_ours(headers.get("host", "")):
            raise RequestError(400, "the Host header is not this service's. See --allow-host.")
        if scope["path"] in _PUBLIC:
            return await self._app(scope, receive, send)
        if self._token and not self._has_token(headers):
            raise RequestError(401, "give the service's token, as 'Authorization: Bearer TOKEN'.")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            raise RequestError(413, _TOO_LARGE)
        # Another site's page can post other types without the browser asking first.
        if scope["method"] == "POST" and not _JSON.fullmatch(headers.get("content-type", "")):
            raise RequestError(415, "send JSON, with 'Content-Type: application/json'.")
        if not self._room:
            raise RequestError(503, "the queue is full. Try again shortly.")
        self._room -= 1
        try:
            unread = [await _body(receive)]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send)
        finally:
            self._room += 1

    def _is_ours(self, header: str) -> bool:
        """Check a Host header. An unknown name could be another site's, rebound to this address."""
        if not (found := _HOST.fullmatch(header)):
            return False
        host = (found[1] or found[2]).lower()
        with suppress(ValueError):
            return ip_address(host).is_loopback or bool(self._token)
        return host in self._hosts

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        same = hmac.compare_digest(given.strip().encode("latin-1"), self._token.encode())
        return same and scheme.lower() == "bearer"


async def _body(receive: Receive) -> Message:
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_A_BODY):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > LARGEST_BODY:
                    raise RequestError(413, _TOO_LARGE)
                if not message.get("more_body"):
                    return {"type": "http.request", "body": bytes(body)}
    except TimeoutError:
        raise RequestError(408, f"the body took over {_SECONDS_A_BODY} seconds.") from None
    return message


async def _refuse(error: RequestError, receive: Receive, send: Send) -> None:
    body = json.dumps({"detail": error.detail}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": error.status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": True})
    # Closing on a client that is still sending would reset it before it read the answer.
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_TO_DRAIN):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
