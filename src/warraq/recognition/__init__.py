"""CTC speech recognition from a few hours of speech."""
