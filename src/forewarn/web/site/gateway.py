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

from django.core.wsgi import get_wsgi_application

from forewarn.web.site import background

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

# More threads for students would only queue for SQLite's one writer and for Python's lock.
STUDENT_THREADS = 4
STAFF_THREADS = background.MOST_WAITING + 2
STUDENT_PATHS = ("/me/", "/join/")
SMALL_BODY = 64 * 2**10
SILENCE_SECONDS = 30


class Gateway:
    """The ASGI application of one server process."""

    def __init__(self) -> None:
        background.warm_up()
        self.django = get_wsgi_application()
        self.students, self.staff = ThreadPoolExecutor(STUDENT_THREADS), ThreadPoolExecutor(STAFF_THREADS)
        # Load these now, not under the first student's request.
        import_module("forewarn.web.urls")
        import_module("forewarn.irt")
        background.end_with_parent()
        # What is loaded stays, so the collector need not pause a hall to look through it.
        gc.freeze()

    async def __call__(
        self, scope: Message, receive: Receive, send: Callable[[Message], Awaitable[None]]
    ) -> None:
        environ, loop = _environ(scope), asyncio.get_running_loop()
        body = _Body(receive, int(environ.get("CONTENT_LENGTH", 0)), loop)
        threads = (
            self.students if scope["path"] == "/" or scope["path"].startswith(STUDENT_PATHS) else self.staff
        )
        if body.left <= SMALL_BODY:
            try:
                environ["wsgi.input"] = io.BytesIO(await body.rest())
            except OSError:
                await send({"type": "http.response.start", "status": 408, "headers": []})
                return await send({"type": "http.response.body"})
        else:
            # An upload is read only once Django has found that a member of staff is sending it.
            environ["wsgi.input"], threads = io.BufferedReader(body), self.staff
        start, content = await loop.run_in_executor(threads, self._respond, environ)
        if body.left:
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
    """A request's body, of which `left` bytes have yet to arrive. Another thread may read it as a file."""

    def __init__(self, receive: Receive, length: int, loop: asyncio.AbstractEventLoop) -> None:
        self.receive, self.left, self.loop, self.unread = receive, length, loop, io.BytesIO()

    async def more(self) -> bytes:
        async with asyncio.timeout(SILENCE_SECONDS):
            message = await self.receive()
        chunk: bytes = message.get("body", b"")
        self.left -= len(chunk)
        if self.left > 0 and not message.get("more_body"):
            raise ConnectionError("The request was cut short.")
        return chunk

    async def rest(self) -> bytes:
        chunks = []
        while self.left > 0:
            chunks.append(await self.more())
        return b"".join(chunks)

    async def discard(self) -> None:
        """A browser shows the refusal of an upload only if it could finish sending."""
        with suppress(OSError):
            async with asyncio.timeout(SILENCE_SECONDS):
                while self.left > 0:
                    await self.more()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self.unread.readinto(buffer)) and self.left > 0:
            self.unread = io.BytesIO(asyncio.run_coroutine_threadsafe(self.more(), self.loop).result())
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
