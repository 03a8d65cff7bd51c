"""How the Hub was reached for a model, so that the pretrained parts it names are reached in the same way."""

from collections.abc import Mapping
from typing import Any

ACCESS_OPTIONS = ("token", "cache_dir", "local_files_only")


def access_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `from_pretrained`'s options that hold for any repository, as a revision or a subfolder does not."""
    return {name: options[name] for name in ACCESS_OPTIONS if options.get(name) is not None}
