"""The metrics as modules for `evaluate.load`. See `warraq.metric_path`."""
