"""Has `python -m unittest` name the tests that pass. It has no variable for that."""

import os
import sys


def ask_for_names() -> None:
    words = getattr(sys, "orig_argv", [])
    if sys.argv[:1] == ["-m"] and words[-len(sys.argv)] == "unittest":
        sys.argv.append("-v")


def step_aside() -> None:
    """The installation's own file of this name must still run."""
    folder = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != folder]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


try:
    ask_for_names()
except (AttributeError, IndexError):
    pass  # Before Python 3.10, the counts must do.
step_aside()
