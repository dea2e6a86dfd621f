"""The files that `grade-class` writes, over nothing but its own earlier output."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tools.base.errors import CourseError
from tools.base.files import is_replaced_by_writing, locked, write_bytes
from tools.teach.judge import KEPT


class Output(NamedTuple):
    path: Path
    option: str  # The one that named it.


def receipt(content: bytes) -> Path:
    """Exists once this command has written that content, to any file."""
    return KEPT / "written" / hashlib.sha256(content).hexdigest()


def refuse_to_replace(path: Path, option: str) -> None:
    if (
        is_replaced_by_writing(path)
        and (content := path.read_bytes())
        and not receipt(content).exists()
    ):
        raise CourseError(
            f"{path} is not as grade-class left it: it was edited, or is another file. "
            f"It stays as it is. Move it away, or name another with {option}."
        )


def check(outputs: Iterable[Output], copies: Iterable[Path]) -> None:
    """Before the long part, so that a slip costs no wait."""
    roots = [Path(os.path.realpath(copy)) for copy in copies]
    taken: dict[Path, str] = {}
    for path, option in outputs:
        target = path.resolve()
        if taken.setdefault(target, option) != option:
            raise CourseError(
                f"{taken[target]} and {option} name the same file. Give each its own."
            )
        if any(map(target.is_relative_to, roots)):
            raise CourseError(f"{path} is in a student's copy. Name another place with {option}.")
        refuse_to_replace(path, option)
        folder = next(parent for parent in target.parents if parent.exists())
        is_device = path.exists() and not is_replaced_by_writing(path)
        if not is_device and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise CourseError(f"Cannot write in {folder}. Name another place with {option}.")


def save(contents: Mapping[Output, bytes]) -> None:
    with locked(KEPT / "written.lock"):
        for output in contents:
            refuse_to_replace(*output)  # It may have been edited while we graded.
        for output, content in contents.items():
            write_bytes(receipt(content), b"")
            write_bytes(output.path, content)
