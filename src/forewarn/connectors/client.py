"""The one way to call a learning platform. It reaches one origin, and gives up rather than wait for ever."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

import httpx

from forewarn.errors import ForewarnError

LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
# A failed call is repeated after each of these pauses, in seconds, unless the platform names its own.
PAUSES: tuple[float, ...] = (1, 3, 9, 27)
LONGEST_PAUSE = 120
MOST_REDIRECTS = 5
MOST_PAGES = 5000


class PlatformError(ForewarnError):
    """A call gave no usable reply. The message holds nothing that was sent."""


class Unavailable(PlatformError):
    """The platform is down, slow or busy, so the same call may work later. It may have sent a `body`."""

    def __init__(self, message: str, body: bytes = b"") -> None:
        super().__init__(message)
        self.body = body


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    content: bytes

    def json(self) -> Any:
        """The body as JSON, whatever type it is labelled with."""
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise PlatformError(
                f"{self.url.host} sent something other than the data asked for (HTTP {self.status}).\n"
                "Check the address, and try again later."
            ) from None

    @property
    def next_page(self) -> str | None:
        """Where the Link header leads. Moodle writes some with `&amp;` and curly quotes."""
        found = re.search(r"<([^>]*)>\s*;\s*rel=\W*next\b", self.headers.get("link", ""))
        return found[1].replace("&amp;", "&") if found else None


def origin(url: str | httpx.URL) -> str:
    """An address's scheme, host and port. It must be HTTPS, except on this machine."""
    try:
        # Only a second parse drops the default port after a scheme in capitals.
        parts = httpx.URL(str(httpx.URL(url)))
    except httpx.InvalidURL:
        parts = httpx.URL()
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and LOOPBACK.fullmatch(parts.host))
    if not parts.host or parts.userinfo or not is_safe or not 0 < (parts.port or 1) < 2**16:
        raise PlatformError(
            "That is not a platform's HTTPS address.\nWrite it as https://moodle.example.edu."
        )
    return f"{parts.scheme}://{parts.netloc.decode()}"


class Client:
    """Calls to the origin of `url`. `seconds` and `most_bytes` limit each reply."""

    def __init__(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        seconds: float = 120,
        most_bytes: int = 128 * 2**20,
        retry: bool = True,
    ) -> None:
        self.origin, self.calls = origin(url), 0
        self._seconds, self._most_bytes, self._pauses = seconds, most_bytes, PAUSES if retry else ()
        self._http = httpx.Client(
            base_url=url,
            headers={"User-Agent": "Forewarn", **(headers or {})},
            timeout=httpx.Timeout(seconds, connect=min(seconds, 10)),
            # A proxy would be able to read plain HTTP.
            trust_env=self.origin.startswith("https:"),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def request(self, method: str, url: str, **options: Any) -> Reply:
        """Make a call that is safe to repeat, with httpx's options. The caller judges a 4xx reply."""
        try:
            request = self._http.build_request(method, url, **options)
        except httpx.InvalidURL:
            raise self._elsewhere() from None
        pauses = iter(self._pauses)
        while True:
            asked, body = "", b""
            try:
                reply = self._follow(request)
            except httpx.TimeoutException:
                problem = "did not answer in time"
            except httpx.HTTPError as error:
                problem = "could not be reached, or broke off"
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise PlatformError(
                        f"The certificate of {self.origin} is not trusted.\n"
                        "If your institution signs its own, name its authority's file in SSL_CERT_FILE."
                    ) from None
            else:
                if not _is_passing(reply):
                    return reply
                problem = f"is busy or down (HTTP {reply.status})"
                asked, body = reply.headers.get("retry-after", ""), reply.content
            pause = next(pauses, None)
            if pause is None or (pause := float(asked) if asked.isdecimal() else pause) > LONGEST_PAUSE:
                raise Unavailable(f"{self.origin} {problem}.\nTry again later.", body)
            time.sleep(pause)

    def pages(self, url: str, *, params: Any = None, **options: Any) -> Iterator[Reply]:
        """GET an address, and each next page that its replies name."""
        seen: set[str] = set()
        while True:
            reply = self.request("GET", url, params=params, **options)
            yield reply
            if not reply.next_page:
                return
            if reply.next_page in seen or len(seen) >= MOST_PAGES:
                raise PlatformError(f"The pages of a list from {self.origin} never end.\nTry again later.")
            url, params = reply.next_page, None
            seen.add(url)

    def _follow(self, request: httpx.Request) -> Reply:
        end = time.monotonic() + self._seconds
        for _ in range(MOST_REDIRECTS):
            if f"{request.url.scheme}://{request.url.netloc.decode()}" != self.origin:
                raise self._elsewhere()
            self.calls += 1
            with closing(self._http.send(request, stream=True)) as response:
                if not response.next_request:
                    return Reply(
                        request.url, response.status_code, response.headers, self._read(response, end)
                    )
                request = response.next_request
        raise PlatformError(f"{self.origin} keeps redirecting.\nCheck the address.")

    def _read(self, response: httpx.Response, end: float) -> bytes:
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if time.monotonic() > end:
                raise httpx.ReadTimeout("The reply trickles.")
            if len(body) > self._most_bytes:
                raise PlatformError(
                    f"{self.origin} sent more than {self._most_bytes / 2**20:.3g} MB in one reply.\n"
                    "Check the address."
                )
        return bytes(body)

    def _elsewhere(self) -> PlatformError:
        return PlatformError(
            f"{self.origin} pointed to another address, which Forewarn does not follow.\n"
            "Give the address that your browser shows once you have signed in."
        )


def _is_passing(reply: Reply) -> bool:
    """Canvas refuses with 403 when it is called too often."""
    is_throttled = reply.status == 403 and b"Rate Limit Exceeded" in reply.content[:200]
    return is_throttled or reply.status in (408, 429) or reply.status >= 500
