"""Bytes to tables of text, within the limits."""
