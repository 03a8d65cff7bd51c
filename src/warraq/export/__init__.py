"""Turns torch modules into what the core runs."""
