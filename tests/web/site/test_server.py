"""`forewarn serve` itself, as a real process."""

import json
import re
import shutil
import signal
import socket
import sqlite3
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPException
from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest

from tests.web.servers import POSTGRES, Server, Visitor
from tests.web.visits import sign_in

HALL = """
import json
from tests.web.world import World
from django.conf import settings
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
world = World()
world.open("A", "B")
print(json.dumps([world.codes, world.room_code, world.test.pk]))
"""
STORED = """
import json
from forewarn.web.checks.models import Answer
answers = Answer.objects.order_by("attempt__student__label", "position")
print(json.dumps([[a.chosen_at, a.orders[0].index(*a.response) if a.chosen_at else None] for a in answers]))
"""


def run(server, *options):
    done = subprocess.run(server.command(*options), env=server.environment, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def chunked(server, visitor, path, **form):
    """The status of a form that is sent with no Content-Length."""
    cookies = {cookie.name: cookie.value for cookie in visitor.cookies}
    body = urlencode(form | {"csrfmiddlewaretoken": cookies.get("csrftoken", "")}).encode()
    headers = {
        "Cookie": "; ".join(map("=".join, cookies.items())),
        "Content-Type": "application/x-www-form-urlencoded",
    }
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", path, iter([body[:9], body[9:]]), headers)
        return connection.getresponse().status


def test_a_crash_in_mid_test_loses_no_acknowledged_answer(server):
    codes, room, test = json.loads(server.run_python(HALL))
    server.start("--workers", 2 if POSTGRES else 1)
    phones, path = [Visitor(server.url) for _ in codes], f"/me/tests/{test}/"
    acknowledged, busy = {}, threading.Event()

    def options(phone):
        return re.findall(r'<div class="text"><p>(.*?)</p>', phone.open(path))

    def answer_until_the_crash(number):
        for turn in range(1, 100_000):
            position = turn % 5
            try:
                phones[number].open(
                    f"{path}answer/", position=position + 1, at=turn, **{f"q{position + 1}": turn % 4}
                )
            except (OSError, HTTPException):
                return
            acknowledged[number * 5 + position] = turn
            if len(acknowledged) == 30:
                busy.set()

    with ThreadPoolExecutor(12) as pool:
        for phone, code in zip(phones, codes, strict=True):
            phone.open(f"/join/{code}/")
        # Each student starts twice at the same instant.
        list(pool.map(lambda phone: phone.open(f"{path}start/", room=room), sorted(phones * 2, key=id)))
        before = [options(phone) for phone in phones]
        answering = pool.map(answer_until_the_crash, range(6))
        assert busy.wait(60)
        server.kill()
        list(answering)

    server.start()
    assert [options(phone) for phone in phones] == before
    assert all(phone.open(path).count(" checked") == 5 for phone in phones)
    stored = json.loads(server.run_python(STORED))
    assert len(stored) == 30
    for place, (turn, option) in enumerate(stored):
        assert turn >= acknowledged[place]
        assert option == turn % 4
    assert "Handed in" in phones[0].open(f"{path}continue/", position=5)


def test_a_first_start(server):
    server.start()
    link = re.search(r"/welcome/\S+", server.output)[0]
    teacher = Visitor(server.url)
    teacher.open(link)
    account = {"first_name": "Teacher", "username": "teacher@example.edu"}
    account |= dict.fromkeys(["password1", "password2"], "a long test password")
    assert "first course" in teacher.open(link, **account)
    assert "--accent" in teacher.open(re.search(r'href="(\S+site.css)"', teacher.open("/courses/"))[1])
    teacher.open("/courses/", course_name="Calculus", name="Spring", start="2027-02-01")
    assert "Long" in teacher.open("/courses/1/rename/", padding="x" * 2_000_000, name="Long Calculus")
    with pytest.raises(HTTPError, match="413"):
        teacher.open("/courses/1/rename/", padding="x" * 60_000_000)
    assert chunked(server, teacher, "/courses/1/rename/", name="Short") == 302
    assert "Short" in teacher.open("/courses/")
    assert chunked(server, teacher, "/courses/1/rename/", padding="x" * 2_000_000, name="Calculus 2") == 302
    assert "Calculus 2" in teacher.open("/courses/")
    assert chunked(server, teacher, "/courses/1/rename/", padding="x" * 60_000_000) == 413
    assert chunked(server, Visitor(server.url), "/courses/1/rename/", padding="x" * 2_000_000) == 413
    assert "No questions yet" in teacher.open("/courses/1/bank/")
    assert not [path for path in (server.folder, *server.folder.rglob("*")) if path.stat().st_mode & 0o077]
    assert "Cannot listen" in run(server).stderr
    reset = run(server, "--reset-password", "teacher@example.edu").stdout.strip()
    assert "Set a new password" in teacher.open(reset.removeprefix(server.url))

    printed = server.output
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(20) == 0
    assert server.output == printed
    assert "/welcome/" not in server.start().output
    assert "Calculus" in teacher.open("/courses/")


def test_another_sites_cookie_in_any_alphabet_does_no_harm(server):
    with closing(HTTPConnection("127.0.0.1", server.start().port)) as connection:
        for cookie in ("name=Łukasz".encode(), "name=José".encode("latin-1")):
            connection.request("GET", "/?%C5%81", headers={"Cookie": cookie})
            assert b"personal code" in connection.getresponse().read()


def test_phones_that_drop_out_in_mid_request_hold_nobody_up(server):
    server.start()
    head = "POST {} HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: csrftoken={}\r\nContent-Length: {}\r\n"
    head += "Content-Type: application/x-www-form-urlencoded\r\n\r\ncode="
    with ExitStack() as open_sockets:
        for path, length in [("/", 50), ("/staff/", 50), ("/courses/", 10**6)] * 8:
            phone = open_sockets.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            phone.sendall(head.format(path, "a" * 32, length).encode())
        assert "personal code" in Visitor(server.url).open("/")
        assert "Staff sign-in" in Visitor(server.url).open("/staff/")


@pytest.mark.parametrize(
    "framing", ["Content-Length: 500\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n1f4\r\n"]
)
def test_half_a_form_is_not_acted_on(server, framing):
    server.run_python(HALL)
    teacher = sign_in(server.start(), "instructor@example.edu")
    cookies = {cookie.name: cookie.value for cookie in teacher.cookies}
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        line.sendall(
            f"POST /courses/1/rename/ HTTP/1.1\r\nHost: 127.0.0.1\r\nX-CSRFToken: {cookies['csrftoken']}\r\n"
            f"Cookie: {'; '.join(map('='.join, cookies.items()))}\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\n{framing}name=Half a na".encode()
        )
        time.sleep(0.3)
    time.sleep(0.5)
    assert "Half a na" not in teacher.open("/courses/")


def test_the_demo_has_two_ways_in_and_keeps_out_of_a_database(server):
    server.environment["BROWSER"] = "echo Opened %s"
    server.start("--demo")
    email, password = re.search(r"as (\S+), password (\S+)", server.output).groups()
    link, room = re.search(r"(/join/\S+) with room code (\d+)", server.output).groups()
    teacher, student = Visitor(server.url), Visitor(server.url)
    teacher.open("/staff/")
    teacher.open("/staff/?next=/courses/", username=email, password=password)
    assert "This year" in teacher.open("/courses/")
    assert len(re.findall(r"/bank/units/\d+/", teacher.open("/courses/1/bank/"))) == 14
    start = re.search(r'action="(\S+/start/)"', student.open(link))[1]
    assert student.open(start, room=room).count("<fieldset") == 5
    assert "already holds a database" in run(server, "--demo").stderr

    opened = re.search(rf"Opened {server.url}(\S+)", server.output)[1]
    assert f"Teacher: {server.url}{opened}" in server.output
    assert "This year" in Visitor(server.url).open(opened)
    assert "Staff sign-in" in Visitor(server.url).open(f"/demo/{'0' * 32}/")


def test_a_hosted_demo_opens_no_browser(server):
    server.environment["BROWSER"] = "echo Opened %s"
    server.start("--demo", "--url", server.url)
    assert "This year" in Visitor(server.url).open(re.search(r"/demo/\S+", server.output)[0])
    assert "Opened" not in server.output


def test_the_documented_https_set_ups_pass_the_deployment_check(server):
    assert "no issues" in run(server, "--check", "--url", "https://quiz.example.edu").stdout
    assert "SECURE_SSL_REDIRECT" in run(server, "--check").stderr


def test_https_with_a_certificate(server, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl on the PATH")
    certificate, key, url = tmp_path / "chain.pem", tmp_path / "key.pem", f"https://127.0.0.1:{server.port}"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    server.start("--url", url, "--certificate", certificate, "--key", key)
    visitor = Visitor(url, ssl.create_default_context(cafile=certificate))
    assert "personal code" in visitor.open("/")
    assert [cookie.secure for cookie in visitor.cookies] == [True]
    with visitor.opener.open(url) as response:
        assert response.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert f"Forewarn is at {url}/" in server.output

    locked = tmp_path / "locked.pem"
    subprocess.run(
        ["openssl", "pkey", "-in", key, "-out", locked, "-aes128", "-passout", "pass:word"], check=True
    )
    options = ["--url", url, "--certificate", certificate, "--key"]
    assert "has a pass phrase" in run(server, *options, locked).stderr
    assert "not a certificate and its key" in " ".join(run(server, *options, certificate).stderr.split())


def test_a_backup_is_made_on_request_and_before_a_migration_and_restores(server):
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.run_python(HALL)
    backup = run(server, "--backup").stdout.strip()
    server.run_python(
        "from django.core.management import call_command; from forewarn.web.courses.models import Student\n"
        "Student.objects.first().delete(); call_command('migrate', 'sessions', 'zero', verbosity=0)"
    )
    assert "first copied to" in server.start().output
    server.kill()
    (before_upgrade,) = server.folder.glob("backups/*before-upgrade*")
    with closing(sqlite3.connect(before_upgrade)) as database:
        assert database.execute("SELECT count(*) FROM courses_student").fetchone() == (5,)
        assert not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()
    assert "Restored" in run(server, "--restore", backup).stdout
    report = (
        "from forewarn.web.site.database import rows\n"
        "print(rows('SELECT count(*) FROM courses_student'), "
        "rows('PRAGMA synchronous'), rows('PRAGMA secure_delete'))"
    )
    assert server.run_python(report).strip() == "[(6,)] [(2,)] [(1,)]"


def test_a_shared_folder_is_not_taken_over(server):
    server.folder.mkdir()
    server.folder.chmod(0o755)
    (server.folder / "notes.txt").touch()
    assert "Name a new folder" in run(server).stderr
    assert server.folder.stat().st_mode & 0o777 == 0o755


def test_one_server_has_a_folder_and_says_where_it_really_listens(server):
    server.environment.pop("FOREWARN_DATABASE_URL", None)
    server.start("--url", "https://quiz.example.edu")
    assert f"Forewarn is at {server.url}/\nhttps://quiz.example.edu/ works only once a proxy" in server.output
    backup = run(server, "--backup").stdout.strip()
    other = Server(server.folder)
    assert "already running" in run(other).stderr
    assert "already running" in run(other, "--restore", backup).stderr
    server.kill()
    assert "personal code" in Visitor(server.start("--host", "localhost").url).open("/")
