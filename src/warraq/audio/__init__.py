"""Decoding, splitting and augmenting sound."""
