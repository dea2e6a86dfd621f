"""The notebook and the dev container ask only for what the course has."""

import ast
import json
import re

import pytest
import typer

from tools import cli
from tools.base.paths import ROOT
from tools.package.cli import OWN

COMMANDS = {*OWN, *typer.main.get_command(cli.app).commands}


def test_the_notebook_is_clean_python_that_runs_commands_which_exist():
    cells = json.loads((ROOT / "docs/colab.ipynb").read_text())["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in code)
    source = ast.unparse(ast.parse("\n".join("".join(cell["source"]) for cell in code)))
    used = set(re.findall(r"run\('warpwise', '([\w-]+)'", source))
    assert {"check", "update"} <= used <= COMMANDS


def test_the_dev_container_opens_files_and_runs_a_command_which_exist():
    settings = json.loads((ROOT / ".devcontainer/devcontainer.json").read_text())
    assert (ROOT / ".devcontainer" / settings["build"]["dockerfile"]).is_file()
    assert settings["postCreateCommand"].split()[2] in COMMANDS
    for path in settings["customizations"]["codespaces"]["openFiles"]:
        assert (ROOT / path).is_file()


@pytest.mark.parametrize(
    "dependencies", ["cmake/dependencies.cmake", "common/files/CMakeLists.txt"]
)
def test_the_dev_container_has_every_library_that_cmake_would_fetch(dependencies):
    declared = (ROOT / dependencies).read_text()
    packages = set(re.findall(r"^warpwise_header_library\(\S+ \S+ (\S+)", declared, re.M))
    assert packages
    assert packages <= set((ROOT / ".devcontainer/Dockerfile").read_text().split())
