"""Heavy work runs in one other process, at low priority, so that it never slows a test in progress.

A job is a module-level function with picklable arguments and result. It may use the database.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from importlib import import_module
from multiprocessing.util import Finalize
from typing import Any, ParamSpec, TypeVar

import django
from django.conf import settings
from django.db import close_old_connections

from forewarn.errors import ForewarnError

P = ParamSpec("P")
T = TypeVar("T")

KEPT_RESULTS = 16
# Only so many pages wait for a job, which leaves threads for a teacher who is opening a test.
MOST_WAITING = 4

_lock = threading.RLock()
_pool: ProcessPoolExecutor | None = None
_results: OrderedDict[Hashable, Future[Any]] = OrderedDict()
_waiting = threading.BoundedSemaphore(MOST_WAITING)


class StillWorking(Exception):
    """The result is not ready. A term's view that lets this pass shows a page that reloads itself."""


def call(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a job and wait for it: for a form, which cannot be reloaded."""
    if not _waiting.acquire(blocking=False):
        raise ForewarnError("The server is busy with other teachers' work.\nTry again in a moment.")
    try:
        return _submit(job, *args, **kwargs).result()
    finally:
        _waiting.release()


def cached(version: Hashable, job: Callable[..., T], *args: Hashable, patience: float = 8) -> T:
    """A job's result, worked out once for each `version` of its input.

    Raises `StillWorking` after `patience` seconds.
    """
    future = start(version, job, *args)
    if future.done():
        return future.result()
    if not _waiting.acquire(blocking=False):
        raise StillWorking
    try:
        return future.result(patience)
    except TimeoutError:
        raise StillWorking from None
    finally:
        _waiting.release()


def start(version: Hashable, job: Callable[..., T], *args: Hashable) -> Future[T]:
    """Begin what `cached` would, without waiting."""
    key = (version, job, args)
    with _lock:
        future = _results.get(key)
        if future is None or _crashed(future):
            future = _results[key] = _submit(job, *args)
        _results.move_to_end(key)
        while len(_results) > KEPT_RESULTS:
            _results.popitem(last=False)
        return future


def warm_up() -> None:
    """Start the other process now, so that the first list does not wait for its libraries to load."""
    _submit(_load_analysis)


def forget() -> None:
    """Drop the kept results."""
    with _lock:
        _results.clear()


def end_with_parent() -> None:
    """Have this process end when the one that started it does, even if that one is killed."""

    def watch(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


def _load_analysis() -> None:
    import_module("forewarn.web.lists.analysis")


def _crashed(future: Future[Any]) -> bool:
    return future.done() and not isinstance(future.exception(), ForewarnError | None)


def _submit(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    global _pool
    if settings.ANALYSE_IN_PROCESS:
        future: Future[T] = Future()
        try:
            future.set_result(job(*args, **kwargs))
        except ForewarnError as error:
            future.set_exception(error)
        return future
    # The process must be set up before it unpickles a job, whose module may import the models.
    with _lock:
        try:
            if _pool:
                return _pool.submit(_run, job, args, kwargs)
        except BrokenExecutor:
            logging.getLogger("django").error("The analysis process ended; starting another.")
        _pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_set_up)
        # A server process waits for its children before it runs the pool's own clean-up.
        Finalize(None, _pool.shutdown, kwargs={"cancel_futures": True}, exitpriority=100)
        return _pool.submit(_run, job, args, kwargs)


def _set_up() -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(15)
    django.setup()


def _run(job: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
    close_old_connections()
    try:
        return job(*args, **kwargs)
    except ForewarnError as error:
        # Only the message matters here, and a subclass with other arguments would not unpickle.
        raise ForewarnError(str(error)) from None
    except Exception:
        logging.getLogger("django").exception("A background job failed.")
        raise
