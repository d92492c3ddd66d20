"""Whom to contact this week, and what staff have done about it."""
