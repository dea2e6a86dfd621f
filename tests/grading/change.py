"""What git knows of the change under test. A course without git has no change, and one seed."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

RECENT_COMMITS = 10  # A change may be several, and a clone does not tell where it began.


def git(root: Path, *arguments: str) -> str:
    """Empty where git cannot answer."""
    if not (root / ".git").exists() or not shutil.which("git"):
        return ""
    done = subprocess.run(["git", "--no-optional-locks", *arguments], cwd=root, capture_output=True)
    return os.fsdecode(done.stdout) if done.returncode == 0 else ""


def seed(root: Path) -> str:
    return os.environ.get("WARPWISE_SEED") or git(root, "rev-parse", "HEAD")[:12] or "1"


def touched_topics(root: Path, topics: Sequence[str]) -> list[str]:
    """By edits that are not committed yet, or by a recent commit."""
    names = ("--name-only", "--no-renames")
    paths = git(root, "diff", *names, "HEAD", "--") + git(
        root, "log", *names, "--format=", "--min-parents=1", f"-{RECENT_COMMITS}"
    )
    code = [path for path in paths.splitlines() if not path.endswith((".md", ".svg"))]
    return [t for t in topics if any(f"{t}/" in path or f"{t}.toml" in path for path in code)]
