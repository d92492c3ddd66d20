import threading
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core.signals import request_started

from forewarn.web import signals


class Weekly(AppConfig):
    name = "forewarn.web.weekly"

    def ready(self) -> None:
        signals.demo_built.connect(_add_to_demo)
        signals.enrolled.connect(_count_as_listed)
        request_started.connect(_start_sweeping)


def _start_sweeping(**_: object) -> None:
    """Once in each server process."""
    from forewarn.web.weekly import previews

    if request_started.disconnect(_start_sweeping) and not settings.ANALYSE_IN_PROCESS:
        threading.Thread(target=previews.sweep_for_ever, daemon=True).start()


def _add_to_demo(terms: Any, **_: object) -> None:
    from forewarn.web.weekly import demo

    demo.add_follow_up(*terms)


def _count_as_listed(term: Any, labels: list[str], **_: object) -> None:
    from forewarn.web.weekly.models import Appearance

    Appearance.objects.filter(student__term=term, student__label__in=labels).update(only_in_files=False)
