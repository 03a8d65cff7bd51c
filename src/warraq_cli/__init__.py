"""The `warraq` command."""
