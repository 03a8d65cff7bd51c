"""The utterances that an ELAN, Praat or subtitle file marks in a long recording."""
