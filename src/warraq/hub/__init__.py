"""Model cards, the remote-code stub and pushing."""
