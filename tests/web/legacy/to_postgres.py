"""Fills an empty PostgreSQL database from a stored SQLite one, as that version would have filled it."""

import sqlite3
import sys
from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from forewarn.web.site import server
from forewarn.web.site.options import Options


def main(stored, folder):
    server.configure(Options(Path(folder)))
    source = sqlite3.connect(f"{Path(stored).as_uri()}?immutable=1", uri=True)
    executor = MigrationExecutor(connection)
    executor.migrate(source.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall())
    with transaction.atomic(), connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - {"django_migrations"}:
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{column[0]}"' for column in rows.description)
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            for sequence in connection.introspection.get_sequences(cursor, table):
                cursor.execute(f"SELECT setval(%s, max(id)) FROM {table}", [sequence["name"]])


if __name__ == "__main__":
    main(*sys.argv[1:])
