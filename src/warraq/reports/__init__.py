"""HTML error reports and plots."""
