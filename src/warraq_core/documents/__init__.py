"""Users' files as prose, and timed words in and out."""
