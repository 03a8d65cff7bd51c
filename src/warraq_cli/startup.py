"""Lets a command use Warraq's plain modules before `import warraq` spends seconds on torch and transformers."""

import sys
from importlib import reload
from importlib.util import find_spec, module_from_spec


def defer_registration() -> None:
    """Submodules can be imported from now on, and the package's own `__init__` has not run."""
    if "warraq" not in sys.modules and (spec := find_spec("warraq")):
        sys.modules["warraq"] = module_from_spec(spec)


def finish_registration() -> None:
    """Must come before any model is loaded or made."""
    import warraq

    if not hasattr(warraq, "__all__"):
        reload(warraq)
