"""One module a format. Each has `read`, and those that a live pipe may carry also have `read_live`."""
