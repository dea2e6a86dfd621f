import pytest

from tests.tools.conftest import build_folder, course  # noqa: F401
from tools.base.files import read_json


@pytest.fixture(scope="session")
def manifest(build_folder):  # noqa: F811
    return read_json(build_folder / "steps.json")
