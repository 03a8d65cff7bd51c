"""Tells a user's mistake, or trouble with the machine, from a bug."""

import errno
from collections.abc import Iterator
from typing import NamedTuple

_NO_NETWORK = {"ConnectError", "ConnectTimeout", "ReadTimeout", "ProxyError", "LocalEntryNotFoundError"}
_NO_NETWORK |= {"OfflineModeIsEnabled"}


class Failure(NamedTuple):
    message: str
    status: int = 1


class Refusal(Exception):
    """A mistake that is found before `warraq` and its `InputError` are imported."""


def explain(error: BaseException) -> Failure | None:
    """Errors are known by name, since their libraries may not have been imported."""
    names = {kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__}
    line = " ".join(str(error).strip().partition("\n")[0].split())
    if hasattr(error, "format_message"):
        return Failure(" ".join(error.format_message().split()), 2)
    if "KeyboardInterrupt" in names:
        return Failure("interrupted", 130)
    if type(error).__name__ in ("Refusal", "InputError"):
        return Failure(line)
    if any(getattr(cause, "errno", None) == errno.ENOSPC or "No space left" in str(cause) for cause in _causes(error)):
        return Failure("the disk is full")
    if "inline_container" in line and ("unexpected pos" in line or "failed writing" in line):  # torch.save's words
        return Failure("a checkpoint could not be written; is the disk full?")
    if names & _NO_NETWORK:
        return Failure("the Hugging Face Hub cannot be reached, and the model or data is neither a folder nor cached")
    if isinstance(error, OSError) and error.strerror:
        return Failure(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    if isinstance(error, OSError) or names & {"HfHubHTTPError", "HFValidationError", "SafetensorError"}:
        return Failure(line)
    if "trust_remote_code" in str(error):
        return Failure("that model needs code of its own, which the warraq command never runs")
    if isinstance(error, ValueError) and ("Unrecognized" in line or "model type" in line):
        return Failure(line)
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
