"""Between Granian and Django: whole requests go to a few threads, students' apart from staff's.

Django's own servers fall short in a hall. As WSGI, a phone that loses its signal in mid-request
holds one of the few threads until its connection dies. As ASGI, every request gets a new thread
and database connection.
"""

import asyncio
import gc
import io
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from forewarn.web.site.processes import end_with_parent

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

# More threads for students would only queue for SQLite's one writer and for Python's lock.
STUDENT_THREADS = 4
STUDENT_PATHS = ("/me/", "/join/")
SMALL_BODY = 64 * 2**10
SILENCE_SECONDS = 30
# This key of the WSGI environment is true for a large body that is sent in chunks.
UNKNOWN_LENGTH = "forewarn.unknown_length"


class Gateway:
    """The ASGI application of one server process."""

    def __init__(self) -> None:
        self.django = get_wsgi_application()
        self.students = ThreadPoolExecutor(STUDENT_THREADS)
        self.staff = ThreadPoolExecutor(settings.WAITING_PAGES + 2)
        # Load these now, not under the first student's request.
        import_module("forewarn.web.urls")
        import_module("forewarn.irt")
        end_with_parent()
        # What is loaded stays, so the collector need not pause a hall to look through it.
        gc.freeze()

    async def __call__(
        self, scope: Message, receive: Receive, send: Callable[[Message], Awaitable[None]]
    ) -> None:
        environ, loop = _environ(scope), asyncio.get_running_loop()
        body = _Body(receive, loop)
        threads = (
            self.students if scope["path"] == "/" or scope["path"].startswith(STUDENT_PATHS) else self.staff
        )
        try:
            if int(environ.get("CONTENT_LENGTH", 0)) <= SMALL_BODY:
                await body.fill(SMALL_BODY)
        except OSError:
            await send({"type": "http.response.start", "status": 408, "headers": []})
            return await send({"type": "http.response.body"})
        if body.is_whole:
            environ.update({"wsgi.input": io.BytesIO(body.unread), "CONTENT_LENGTH": str(len(body.unread))})
        else:
            # An upload is read only once Django has found that a member of staff is sending it.
            environ["wsgi.input"], threads = io.BufferedReader(body), self.staff
            environ[UNKNOWN_LENGTH] = "CONTENT_LENGTH" not in environ
        start, content = await loop.run_in_executor(threads, self._respond, environ)
        if not body.is_whole:
            await body.discard()
        await send(start)
        return await send({"type": "http.response.body", "body": content})

    def _respond(self, environ: dict[str, Any]) -> tuple[Message, bytes]:
        start: Message = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]], _: object = None) -> Any:
            encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
            start.update(status=int(status[:3]), headers=encoded)

        response: Any = self.django(environ, start_response)
        try:
            return start, b"".join(response)
        finally:
            response.close()


class _Body(io.RawIOBase):
    """A request's body, as it arrives. Another thread may read it as a file."""

    def __init__(self, receive: Receive, loop: asyncio.AbstractEventLoop) -> None:
        self.receive, self.loop, self.unread, self.is_whole = receive, loop, bytearray(), False

    async def fill(self, size: int) -> None:
        """Receive until more than `size` bytes are unread, or all have arrived."""
        while not self.is_whole and len(self.unread) <= size:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await self.receive()
            if message["type"] != "http.request":
                raise ConnectionError("The request was cut short.")
            self.unread += message.get("body", b"")
            self.is_whole = not message.get("more_body")

    async def discard(self) -> None:
        """A browser shows the refusal of an upload only if it could finish sending."""
        with suppress(OSError):
            async with asyncio.timeout(SILENCE_SECONDS):
                while not self.is_whole:
                    self.unread.clear()
                    await self.fill(0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.unread:
            asyncio.run_coroutine_threadsafe(self.fill(0), self.loop).result()
        size = min(len(buffer), len(self.unread))
        buffer[:size] = self.unread[:size]
        del self.unread[:size]
        return size


def _environ(scope: Message) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "REMOTE_ADDR": scope["client"][0],
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "wsgi.url_scheme": scope["scheme"],
    }
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1").upper(), raw_value.decode("latin-1")
        # X_Forwarded_For must not pass for the proxy's X-Forwarded-For.
        if "_" not in name:
            key = ("" if name in ("CONTENT-LENGTH", "CONTENT-TYPE") else "HTTP_") + name.replace("-", "_")
            repeated = key in environ and key.startswith("HTTP_")
            environ[key] = environ[key] + ("; " if name == "COOKIE" else ",") + value if repeated else value
    return environ
