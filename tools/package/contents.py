"""Which release a package holds, and its files."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from tools.base import records

LISTING = "contents.json"


def fingerprint(data: bytes) -> str:
    """The same for a text that an editor, or git, has only given a BOM or other line endings."""
    if b"\0" not in data:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()[:16]


@dataclass(frozen=True)
class Release:
    number: str
    committed: int  # Unix time, which orders builds from git of one number. 0 is unknown.

    def __str__(self) -> str:
        when = datetime.fromtimestamp(self.committed, timezone.utc)
        return f"{self.number} ({when:%Y-%m-%d %H:%M} UTC)" if self.committed else self.number

    @property
    def parts(self) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", self.number)[:3]]

    def is_older_than(self, other: "Release") -> bool:
        if self.parts != other.parts:
            return self.parts < other.parts
        return 0 < self.committed < other.committed


@dataclass(frozen=True)
class Listing:
    release: Release
    files: dict[str, str]


@dataclass(frozen=True)
class Contents:
    root: Path
    release: Release
    files: dict[str, str]  # The fingerprint of each path.

    @classmethod
    def read(cls, root: Path) -> "Contents":
        listing = records.read(Listing, root / LISTING)
        return cls(root, listing.release, listing.files)
