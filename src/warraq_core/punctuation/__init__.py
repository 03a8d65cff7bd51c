"""Streaming punctuation and casing."""
