"""Timed words and their files."""
