"""The page on which an editor checks and corrects the marks."""
