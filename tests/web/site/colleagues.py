"""Two instructors at two real servers that share a database, and a way to make their requests meet."""

import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request

import psycopg
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.web.filling import filled
from tests.web.servers import POSTGRES
from tests.web.visits import ready, sign_in

WAITING = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


class Colleague:
    def __init__(self, server, email):
        self.server, self.visitor = server, sign_in(server, email)

    def read(self, path):
        return ready(self.visitor, path)

    def form(self, page, action=None, /, **typed):
        """Fill in a page's form. Calling the result sends it, and gives the next page and its path."""
        body = encode_multipart(BOUNDARY, filled(self.read(page), **typed))

        def send(server=self.server):
            request = Request(server.url + (action or page), body, {"Content-Type": MULTIPART_CONTENT})
            try:
                response = self.visitor.opener.open(request, timeout=120)
            except HTTPError as refusal:
                response = refusal
            with response:
                assert response.status < 500, server.output
                return response.read().decode(), urlsplit(response.url).path

        return send

    def drop(self, term, book):
        """Upload a gradebook, and give the path of its preview."""
        return self.form(f"{term}uploads/", dropped=SimpleUploadedFile("marks.csv", book.file()))()[1]

    def keep(self, term, book):
        """Keep a gradebook, and give the path of its upload."""
        preview = self.drop(term, book)
        assert self.form(preview, keep="")()[1] == term
        return preview


class Database:
    """The servers' database, seen from outside them."""

    def __init__(self, server):
        self.server = server

    def connect(self):
        if POSTGRES:
            return psycopg.connect(self.server.environment["FOREWARN_DATABASE_URL"])
        return closing(sqlite3.connect(self.server.folder / "forewarn.sqlite3", timeout=60))

    def rows(self, query):
        with self.connect() as connection:
            return connection.execute(query).fetchall()

    def of_term(self, term, columns, table):
        return self.rows(f"SELECT {columns} FROM {table} WHERE term_id = {key_in(term)} ORDER BY 1")

    def meet(self, table, *forms):
        """Send forms in turn, and let none write to `table` before all have read what they go by."""
        with ThreadPoolExecutor(len(forms)) as hands:
            with self._locked(table):
                sent = []
                for form in forms:
                    sent.append(hands.submit(form))
                    self._wait_for(sent)
            return [each.result() for each in sent]

    @contextmanager
    def _locked(self, table):
        with self.connect() as connection:
            connection.execute(f"LOCK TABLE {table} IN SHARE MODE" if POSTGRES else "BEGIN IMMEDIATE")
            yield

    def _wait_for(self, sent):
        """A form may also wait where the database cannot see it, as for a busy worker."""
        deadline = time.monotonic() + (3 if POSTGRES else 0.2)
        while time.monotonic() < deadline:
            time.sleep(0.05)
            if POSTGRES and self.rows(WAITING)[0][0] >= sum(not each.done() for each in sent):
                return


def key_in(path):
    return int(re.findall(r"\d+", path)[-1])
