"""Exporting and erasing what the server holds on a student or a term."""
