"""Keeping the linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Products this small gain nothing from more threads, and on a busy machine they wait for each other."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
