"""The pages of the weekly routine. None waits for an analysis: see `cache.fetch`."""
