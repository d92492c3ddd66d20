"""Questions apart from any server: their text, and the files that they come in (extra: web)."""
