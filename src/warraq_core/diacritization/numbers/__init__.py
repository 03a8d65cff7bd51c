"""Numbers as the vowelled words that a reader says."""
