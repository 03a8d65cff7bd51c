"""Codes, scripts, marks and casing."""
