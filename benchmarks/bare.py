"""The unit of server CPU time: one request to a Django view that does nothing, under Granian."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

urlpatterns = [path("", lambda request: HttpResponse("ok"))]


def application() -> Any:
    """Django with no middleware, no templates and no database."""
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"])
    return get_wsgi_application()


@contextmanager
def serving() -> Iterator[tuple[int, int]]:
    """Serve the view on loopback, by WSGI in one thread. Gives the port and the process group."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--interface wsgi --factory --blocking-threads 1 --no-log --port {port}"
    command = [sys.executable, "-m", "granian", *options.split(), f"{__name__}:application"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], start_new_session=True) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield port, process.pid
        finally:
            process.terminate()
