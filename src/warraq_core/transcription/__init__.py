"""The chain of the three stages."""
