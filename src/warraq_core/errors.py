"""The one error that Warraq raises for a user's mistake."""


class InputError(ValueError):
    """Something the user gave us cannot be used. The message names the cause in one line."""
