"""Gets the packages that a command needs, then starts it. Uses the standard library alone."""

import errno
import os
import re
import sys
from typing import NoReturn

from tools.base.errors import CourseError
from tools.base.paths import BUILD, COMMAND, ROOT
from tools.setup import python, system


def restart(interpreter: str, arguments: list[str]) -> NoReturn:
    os.execv(interpreter, [interpreter, str(ROOT / "course"), *arguments])


def start(arguments: list[str]) -> None:
    if sys.getfilesystemencoding() != "utf-8":  # Whatever the locale, CMake's paths are UTF-8.
        os.environ["PYTHONUTF8"] = "1"
        restart(sys.executable, arguments)
    for folder in (ROOT, BUILD):
        if re.search("[\udc80-\udcff]", str(folder)):
            raise CourseError(f"A name in {folder} is not UTF-8. Rename it, or move the course.")
    if arguments == ["doctor"]:  # It must work where set-up cannot.
        from tools.setup import doctor

        sys.exit(doctor.doctor())
    if not python.provide(arguments[0] if arguments else ""):
        restart(str(python.VENV_PYTHON), arguments)
    from tools import cli

    cli.main(arguments)


def remedy(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Free some space, and run the command again."
    is_ours = str(error.filename).startswith((f"{ROOT}/", f"{BUILD}/"))
    if is_ours and error.errno in (errno.EACCES, errno.EROFS):
        return system.OWN_A_COPY
    return f"`{COMMAND} doctor` may know why." if is_ours else ""


def main() -> None:
    try:
        start(sys.argv[1:])
    except CourseError as error:
        print(f"course: {error}", file=sys.stderr)
        sys.exit(error.status)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"course: {where}{error.strerror}. {remedy(error)}".rstrip(), file=sys.stderr)
        sys.exit(CourseError.status)
    except KeyboardInterrupt:
        sys.exit(130)
