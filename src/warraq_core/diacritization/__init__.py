"""Arabic diacritization that listens."""
