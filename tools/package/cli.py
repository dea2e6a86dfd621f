"""The command line of `warpwise`. All but `init` and `update` is handed to a ./course."""

import argparse
import hashlib
import os
import sys
from pathlib import Path
from typing import NoReturn

from tools.base.errors import CourseError
from tools.base.paths import ROOT
from tools.package import folders
from tools.package.contents import Contents
from tools.package.sync import ENTRY, sync

OWN = {"init", "update", "--version", "-h", "--help"}
ANYWHERE = {
    "run": "run a CUDA program on the simulator, and report its faults and estimated times",
    "doctor": "explain what this machine has and lacks",
}


def parser(contents: Contents) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="warpwise",
        description="Warpwise, a CUDA course that needs no GPU.",
        epilog="In a course folder, `warpwise COMMAND` is `./course COMMAND`: check, watch, hint, "
        "report and the rest. `./course --help` lists them.",
    )
    top.add_argument("--version", action="version", version=f"warpwise {contents.release}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")

    init = command("init", "make a course folder")
    init.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    update = command("update", "bring new steps and fixes into a course folder, and keep your work")
    update.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=Path(), help="by default, this one"
    )
    update.add_argument("--allow-older", action="store_true", help="go back to an older release")
    for name, does in ANYWHERE.items():
        command(name, does)
    return top


def cached_course(contents: Contents) -> Path:
    """A course folder of our own, named for its files, so that no other release's build is used."""
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    cache = home if home.is_absolute() else Path.home() / ".cache"
    key = hashlib.sha256(repr(contents.files).encode()).hexdigest()[:12]
    folder = cache / "warpwise" / f"{contents.release.number}-{key}"
    try:
        sync(contents, folder, allow_older=True)
    except OSError as error:
        raise CourseError(
            f"Cannot write to {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that you can write to."
        ) from None
    os.environ["WARPWISE_BUILD_DIR"] = str(folder / "build")
    os.environ["WARPWISE_VENV_DIR"] = str(folder / ".venv")
    os.environ.setdefault("WARPWISE_TOOLKIT_DIR", str(folder.with_name("toolkit")))
    return folder


def hand_over(contents: Contents, arguments: list[str]) -> NoReturn:
    folder = folders.course_around(Path.cwd())
    if folder is None:
        if not arguments or arguments[0] not in ANYWHERE:
            raise CourseError(
                "This is not a course folder. Go to yours, or make one with `warpwise init DIR`.\n"
                "Outside one, the commands are init, update, run and doctor."
            )
        folder = cached_course(contents)
    elif not (folder / ENTRY).is_file():
        raise CourseError(f"{folder / ENTRY} is missing. To bring it back: warpwise update")
    os.environ["WARPWISE_COMMAND"] = "warpwise"
    os.execv(sys.executable, [sys.executable, str(folder / ENTRY), *arguments])


def dispatch(arguments: list[str]) -> None:
    contents = Contents.read(ROOT)
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if not OWN.intersection(arguments[:1]):
        hand_over(contents, arguments)
    options = parser(contents).parse_args(arguments)
    try:
        if options.command == "init":
            folders.init(contents, options.folder.expanduser())
        else:
            folders.update(contents, options.folder.expanduser(), options.allow_older)
    except OSError as error:
        raise CourseError(
            f"{error.filename or options.folder}: {error.strerror}. Nothing of yours was changed. "
            "Put that right and run the command again, or choose another folder."
        ) from None


def main(arguments: list[str]) -> None:
    try:
        dispatch(arguments)
    except (CourseError, OSError) as error:
        print(f"warpwise: {error}", file=sys.stderr)
        sys.exit(CourseError.status)
    except KeyboardInterrupt:
        sys.exit(130)
