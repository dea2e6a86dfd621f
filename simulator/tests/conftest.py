"""CTest gives these tests the simulator's environment under a prefix, since Python itself must not
have the library preloaded. The programs that they start get it bare."""

import os

import pytest

PREFIX = "FOR_PROGRAM_"


@pytest.fixture(autouse=True, scope="session")
def simulator_environment():
    with pytest.MonkeyPatch.context() as patch:
        for key, value in list(os.environ.items()):
            if key.startswith(PREFIX):
                patch.setenv(key.removeprefix(PREFIX), value)
        yield
