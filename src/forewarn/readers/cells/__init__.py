"""What a cell says: a mark, a date or the name of some work."""
