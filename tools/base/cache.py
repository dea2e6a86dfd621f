"""Slow work that is kept in the build folder, under a hash of all that went into it."""

import hashlib
import os
import re
import shutil
from functools import cache
from pathlib import Path

from tools.base.paths import BUILD, ROOT

INCLUDE = re.compile(rb'#\s*include\s*[<"](.+?)[>"]')
ENTRIES_KEPT = 8  # Under one name: yours and ours, for two GPUs, and the edit before.


@cache
def hash_of_version(path: Path, _modified: int, _size: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def file_hash(path: Path) -> str:
    """The simulator's library is large, and is read once."""
    status = path.stat()
    return hash_of_version(path, status.st_mtime_ns, status.st_size)


def key_of(*inputs: Path | str) -> str:
    """A path stands for its name and its content."""
    words = [f"{each} {file_hash(each)}" if isinstance(each, Path) else each for each in inputs]
    return hashlib.sha256(os.fsencode("\0".join(words))).hexdigest()[:24]


def with_headers(source: Path) -> list[Path]:
    """The file, and all that it may include from its own folder or from the course."""
    found = [source.resolve()]
    for file in found:
        for name in map(os.fsdecode, INCLUDE.findall(file.read_bytes())):
            headers = {(folder / name).resolve() for folder in (file.parent, ROOT)}
            found += sorted(header for header in headers - set(found) if header.is_file())
    return found


def entry(name: str, *inputs: Path | str) -> Path:
    """The folder for what these inputs give. Those that were used least lately make room."""
    folder = BUILD / "cache" / name / key_of(*inputs)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-ENTRIES_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return folder
