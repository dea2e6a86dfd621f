"""The GPUs whose times can be estimated: the profiles that we ship, and those of `calibrate`."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tools.base import records
from tools.base.errors import CourseError
from tools.base.paths import COMMAND, RESULTS, ROOT

SHIPPED = ROOT / "simulator" / "device" / "profiles"
CALIBRATED = RESULTS / "gpus"


@dataclass(frozen=True)
class ProfileFile(records.Record):
    """As much of it as the tools need. The simulator reads and checks the rest."""

    version: int
    id: str
    name: str
    attributes: dict[str, int]
    timing: dict[str, records.Record] = field(default_factory=dict)


@dataclass(frozen=True)
class Profile:
    id: str
    name: str
    architecture: int
    multiprocessors: int
    file: Path


def read(file: Path) -> Profile | None:
    """None for a GPU that was never measured."""
    stored = records.read(ProfileFile, file)
    try:
        major, minor = (stored.attributes[f"ComputeCapability{x}"] for x in ("Major", "Minor"))
        multiprocessors = stored.attributes["MultiProcessorCount"]
    except KeyError as missing:
        raise CourseError(f"{file}: attributes lacks the key {missing}.") from None
    profile = Profile(stored.id, stored.name, 10 * major + minor, multiprocessors, file.resolve())
    return profile if stored.timing else None


def shipped() -> list[Path]:
    return [file for file in sorted(SHIPPED.glob("*.json")) if read(file)]


def named(text: str) -> Profile:
    """By its id, or its file."""
    files = {file.stem.lower(): file for file in [*CALIBRATED.glob("*.json"), *shipped()]}
    file = files.get(text.strip().lower(), Path(text))
    if not file.is_file():
        raise CourseError(
            f"There is no profile of a GPU called '{text}'. Give a profile's file, or one of: "
            f"{', '.join(sorted(files))}. `{COMMAND} calibrate` adds this machine's GPU."
        )
    if profile := read(file):
        return profile
    raise CourseError(f"{file} has no `timing`, so it gives no estimates.")


def default() -> Profile:
    """The first of ours by name, unless the environment names another."""
    return named(os.environ.get("WARPSIM_GPU") or shipped()[0].stem)
