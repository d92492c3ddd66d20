import threading

from django.apps import AppConfig
from django.conf import settings
from django.core.signals import request_started


class Uploads(AppConfig):
    name = "forewarn.web.uploads"

    def ready(self) -> None:
        request_started.connect(_start_sweeping)


def _start_sweeping(**_: object) -> None:
    """Once in each server process."""
    from forewarn.web.uploads import previews

    if request_started.disconnect(_start_sweeping) and not settings.ANALYSE_IN_PROCESS:
        threading.Thread(target=previews.sweep_for_ever, daemon=True).start()
