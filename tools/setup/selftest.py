"""`./course selftest`: the project's own tests, which a second build folder holds."""

import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence

from tools.base import machine
from tools.base.console import out
from tools.base.paths import BUILD
from tools.setup import build, disassembler
from tools.setup.configure import configure
from tools.setup.python import cmake_defaults

FOLDER = BUILD / "selftest"
# How pytest, doctest and tests.grading each end their output.
TOTALS = {
    r"(\d+) passed\b.* in [\d.]+s.*": "pytest cases passed",
    r"\[doctest\] test cases: +\d+ \| +(\d+) passed.*": "doctest cases passed",
    r" *(\d+)  ((?:skeletons|other|written|mutants|trials) .*)": r"\2",
}


def totals(log: str) -> Counter[str]:
    """CTest counts a whole suite as one test. These are the cases inside."""
    counts = Counter[str]()
    for pattern, label in TOTALS.items():
        for match in re.finditer(f"^{pattern}$", log, re.MULTILINE):
            counts[match.expand(label)] += int(match[1])
    return counts


def selftest(everything: bool, ctest_arguments: Sequence[str]) -> bool:
    settings = {
        "WARPWISE_SELFTEST": "ON",
        "WARPWISE_PACKAGES_DIR": BUILD / "packages",
        "Python3_EXECUTABLE": sys.executable,
    }
    build.fetch_libraries()
    build.fetch_disassembler()
    configure(FOLDER, [f"-D{name}={value}" for name, value in settings.items()])
    build.build(["all"], "the project's tests", FOLDER)
    log = FOLDER / "Testing" / "Temporary" / "LastTest.log"
    log.unlink(missing_ok=True)
    ctest = ["ctest", "--output-on-failure", "--no-tests=error", f"-j{machine.cores()}"]
    env = {**os.environ, **cmake_defaults(), **({"WARPWISE_TRIALS": "all"} if everything else {})}
    env["PATH"] = disassembler.search_path(build.compilers())
    status = subprocess.run([*ctest, *ctest_arguments], cwd=FOLDER, env=env).returncode
    printed = log.read_text(errors="replace") if log.exists() else ""
    if counts := totals(printed):
        out.print("\nInside those tests:")
        for label, count in counts.items():
            out.print(f"{count:6,}  {label}")
    for line in sorted(re.findall(r"^to mend: .*", printed, re.MULTILINE)):
        out.print(line, markup=False)
    return status == 0
