"""Courses, their terms, and each term's students and staff."""
