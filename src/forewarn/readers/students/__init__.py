"""Who each row is about, within a table and across files."""
