"""Users' files and folders as data sets."""
