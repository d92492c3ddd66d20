"""Jobs for the tests, in a module that a real worker can import."""

import os
import signal
import time

from forewarn.errors import ForewarnError
from forewarn.web.courses.models import Course


def add_course(name: str) -> None:
    Course.objects.create(name=name)


def add_slowly(name: str) -> None:
    add_course(name)
    time.sleep(0.3)


def die(name: str, deaths: int) -> None:
    """Kill the worker, the first few times."""
    add_course(name)
    if Course.objects.filter(name=name).count() <= deaths:
        os.kill(os.getpid(), signal.SIGKILL)


def shout(course: Course, data: bytes) -> tuple[str, bytes]:
    if not data:
        raise ForewarnError("There is nothing to shout.")
    return course.name.upper(), data * (10 // (len(data) - 1))
