"""What the operating system must provide, since only root can install it."""

import os
import platform
import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from tools.base.errors import CourseError

CAP_SYS_ADMIN = 21
OWN_A_COPY = "The course builds in its own folder, so work in a copy that belongs to you."
# Each package manager's command, and its name for g++.
INSTALLERS = {
    "apt": ("{sudo}apt update && {sudo}apt install", "g++"),
    "dnf": ("{sudo}dnf install", "gcc-c++"),
    "zypper": ("{sudo}zypper install", "gcc-c++"),
    "pacman": ("{sudo}pacman -S", "gcc"),
}


def install_command(packages: Sequence[str]) -> str:
    """The packages go by Debian's names."""
    manager = next((name for name in INSTALLERS if shutil.which(name)), "apt")
    command, compiler = INSTALLERS[manager]
    names = [compiler if package == "g++" else package for package in packages]
    return " ".join([command.format(sudo="sudo " if os.geteuid() else ""), *names])


def host_compiler() -> str | None:
    return shutil.which(os.environ.get("CUDAHOSTCXX") or "g++")


def lacking() -> dict[str, str]:
    """Each package that is not installed, and what it is."""
    packages = {}
    if not host_compiler():
        packages["g++"] = "a C++ compiler"
    if not find_spec("ensurepip"):  # Debian and Ubuntu split it off from Python.
        packages["python3-venv"] = "Python's venv module"
    return packages


def require(package: str) -> None:
    """Names all that is lacking, so that root is needed once."""
    packages = lacking()
    if package in packages:
        raise CourseError(
            f"This machine lacks {' and '.join(packages.values())}, which only root can install. "
            f"Run this, and then your command again:\n\n  {install_command(list(packages))}\n"
        )


def wsl_version() -> int:
    """0 outside the Windows Subsystem for Linux."""
    kernel = platform.release()
    return 1 if kernel.endswith("-Microsoft") else 2 if "microsoft" in kernel else 0


def is_on_windows_drive(path: Path) -> bool:
    return bool(wsl_version() and re.match("/mnt/[a-z]/", str(path)))


def nvidia_card_is_fitted() -> bool:
    """The PCI bus shows it with no driver: NVIDIA's vendor number, in the display class."""
    return any(
        (device / "vendor").read_text().strip() == "0x10de"
        and (device / "class").read_text().startswith("0x03")
        for device in Path("/sys/bus/pci/devices").glob("*")
    )


def is_administrator() -> bool:
    """As the driver counts it: with CAP_SYS_ADMIN, which root in a container lacks."""
    status = Path("/proc/self/status").read_text()
    return bool(int(status.partition("CapEff:")[2].split()[0], 16) >> CAP_SYS_ADMIN & 1)
