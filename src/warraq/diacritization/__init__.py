"""Arabic diacritization that can listen to the recording."""
