"""A term's uploaded files, from their preview to the term's data."""
