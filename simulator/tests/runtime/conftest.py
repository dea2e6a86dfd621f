import os

import pytest


@pytest.fixture(autouse=True)
def programs_run_on_the_simulator(monkeypatch):
    """CMake gives the simulator's environment under other names, to keep it from Python itself."""
    for key, value in list(os.environ.items()):
        if key.startswith("FOR_PROGRAM_"):
            monkeypatch.setenv(key.removeprefix("FOR_PROGRAM_"), value)
