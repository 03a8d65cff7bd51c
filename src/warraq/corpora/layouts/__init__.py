"""One module for each way of laying out a speech corpus. `choice` tells them apart."""
