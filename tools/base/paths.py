"""Where things are."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WARPWISE_BUILD_DIR") or ROOT / "build").resolve()
VENV = Path(os.environ.get("WARPWISE_VENV_DIR") or ROOT / ".venv").resolve()
TOOLKITS = Path(os.environ.get("WARPWISE_TOOLKIT_DIR") or ROOT / ".toolkit").resolve()
RESULTS = Path(os.environ.get("WARPWISE_RESULTS_DIR") or ROOT / "results").resolve()
REFERENCE = ROOT / "results" / "reference"
COMMAND = os.environ.get("WARPWISE_COMMAND") or "./course"  # What the user typed to start us.
MISREAD_IN_PATHS = re.compile(r'[$`"\\;:,#\n]')  # By nvcc or CMake.


def shown(path: Path) -> str:
    """The path as the user would type it from where they stand."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
