"""Reading and writing files so that an interruption or a second command loses nothing."""

import fcntl
import itertools
import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tools.base.errors import CourseError

NUMBER_LIST = re.compile(r"\[\n[-+.,e\d\s]+\]")  # These stay on one line.


def read_text(path: Path) -> str:
    """A text file as people save it: with or without a BOM, with any line ending."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(
            f"{path} is not UTF-8 text. Is it GBK or UTF-16? Save it as UTF-8."
        ) from None


def read_json(path: Path) -> Any:  # noqa: ANN401
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise CourseError(f"{path}:{error.lineno} is not valid JSON: {error.msg}.") from None


def descriptor_of(path: Path) -> int | None:
    """That by which we already write to the file, as we do to the log of `/dev/stdout >> log`."""
    for descriptor in sorted(int(each.name) for each in Path("/proc/self/fd").iterdir()):
        with suppress(OSError):
            writes = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
            if writes and os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


def is_replaced_by_writing(path: Path) -> bool:
    return path.is_file() and descriptor_of(path) is None


def write_bytes(path: Path, data: bytes) -> None:
    """Replaces the file in one move: a reader sees the old content or the new, never a part."""
    if (descriptor := descriptor_of(path)) is not None:
        sys.stdout.flush()
        with os.fdopen(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
        return
    if path.exists() and not path.is_file():  # A device or a pipe, which must stay what it is.
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{threading.get_native_id()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: object) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False)
    write_text(path, NUMBER_LIST.sub(lambda numbers: "".join(numbers[0].split()), text) + "\n")


def write_if_absent(path: Path, data: bytes) -> bool:
    """Creates the file, or returns False and leaves what is there alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        return False
    return True


def keep_copy(file: Path, content: bytes) -> Path:
    copies = (file.with_name(f"{file.name}.{number}.bak") for number in itertools.count(1))
    return next(
        copy
        for copy in copies
        if write_if_absent(copy, content) or (copy.is_file() and copy.read_bytes() == content)
    )


@contextmanager
def locked(path: Path) -> Iterator[int]:
    """Keeps other commands out. The lock dies with the process, so it is never left stale.

    A child that is given the descriptor holds the lock too.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another ./course command to finish...", file=sys.stderr)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()
