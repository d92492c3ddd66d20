"""Django for the tests of this folder alone. FOREWARN_TEST_POSTGRES=1 runs them on the server in PGHOST."""

import os
from datetime import timedelta
from unittest import mock

import django
import pytest

from tests.web.servers import POSTGRES, Server, new_database

# Django reads the environment once, here, and other tests' processes should not inherit it.
with mock.patch.dict(
    os.environ,
    DJANGO_SETTINGS_MODULE="forewarn.web.site.settings",
    FOREWARN_SECRET="for tests",
    FOREWARN_URL="",
    FOREWARN_SMTP="",
    FOREWARN_DATABASE_URL="postgresql://" if POSTGRES else "",
):
    django.setup()


@pytest.fixture(scope="session")
def _database(tmp_path_factory):
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.test.utils import setup_test_environment

    from forewarn.web.site.folder import DataFolder

    setup_test_environment()
    settings.DATA_FOLDER = DataFolder(tmp_path_factory.mktemp("data"))
    settings.ANALYSE_IN_PROCESS = True
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    with new_database() as name:
        connection.settings_dict["NAME"] = name or settings.DATA_FOLDER.database
        call_command("migrate", verbosity=0)
        yield
        connection.close()


@pytest.fixture
def db(_database):
    """An empty database. The test runs in a transaction that is rolled back, and jobs run in this process."""
    from django.db import transaction

    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def queued(db, monkeypatch):
    """Jobs wait in the queue, as on a real server, until the test calls `worker.run_next`."""
    from django.conf import settings

    monkeypatch.setattr(settings, "ANALYSE_IN_PROCESS", False)


@pytest.fixture
def world(db):
    """A small course with its staff and students: see `World`."""
    from tests.web.world import World

    return World()


@pytest.fixture
def wait(monkeypatch):
    """`wait(minutes=3)` moves the server's clock on."""
    from django.utils import timezone

    real, ahead = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: real() + sum(ahead, timedelta()))
    return lambda **duration: ahead.append(timedelta(**duration))


@pytest.fixture
def smtp(db, monkeypatch):
    """A stand-in mail server, which Forewarn is set up to use."""
    from django.conf import settings

    from tests.web.mail.stand_in import serving

    with serving() as stand_in:
        monkeypatch.setattr(settings, "MAIL_SERVER", stand_in.server)
        monkeypatch.setattr(settings, "PUBLIC_URL", "http://testserver")
        yield stand_in


@pytest.fixture
def server(tmp_path):
    """A real `forewarn serve` on loopback with a database of its own, once you call `start`."""
    with new_database() as name:
        running = Server(tmp_path / "data", f"postgresql:///{name}" if name else "")
        yield running
        running.kill()


@pytest.fixture
def lecturer(world):
    """The instructor, in a new and empty term of the world's course."""
    from tests.web.lecturer import Lecturer

    term = world.course.terms.create(name="Autumn", weeks=14)
    for tutor, section in ((world.tutor, "A"), (world.other_tutor, "B")):
        tutor.tutored.create(term=term, section=section)
    return Lecturer(world.instructor, term)


@pytest.fixture
def tutor(world, lecturer):
    """The tutor of section A, in the same term."""
    return type(lecturer)(world.tutor, lecturer.term)


@pytest.fixture
def checks(world, lecturer):
    """The instructor, in the term that has a class list and a check test."""
    return type(lecturer)(world.instructor, world.term)


@pytest.fixture
def new_page(browser, server):
    """Pages in browsers of their own, on which a script error or an outside request fails the test."""
    from playwright.sync_api import expect

    faults, contexts = [], []
    expect.set_options(timeout=30_000)

    def make(**device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults
