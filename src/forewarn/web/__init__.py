"""The server, as one Django app for each job (extra: web)."""
