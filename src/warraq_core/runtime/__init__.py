"""Runners, exports and the cache."""
