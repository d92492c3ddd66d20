"""The server: weekly check tests for students, and pages for their teachers (extra: web)."""
