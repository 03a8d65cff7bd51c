"""Sound as one stream of samples."""
