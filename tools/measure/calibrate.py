"""`./course calibrate`: a profile of this machine's GPU, and the error of its estimates."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tools.base import records
from tools.base.console import err, out, warn
from tools.base.errors import CourseError, FailedError
from tools.base.files import keep_copy, write_bytes
from tools.base.paths import COMMAND, ROOT, shown
from tools.measure.timing.bench import gpu_to_ourselves
from tools.run import compiler, gpus
from tools.run.process import ending
from tools.setup import build, disassembler, driver, gpu

BENCHMARKS = ROOT / "simulator" / "device" / "calibration"
ACCURACY = ROOT / "simulator" / "tests" / "timing" / "accuracy.py"


def benchmarks(device: driver.Gpu) -> compiler.Program:
    """For that one architecture. Hopper's tensor cores need its own, 90a."""
    target = f"{device.capability}{'a' if device.capability == 90 else ''}"
    flags = ["-O2", f"-gencode=arch=compute_{target},code=sm_{target}"]
    sources = sorted(BENCHMARKS.glob("*.cu"))
    build.fetch_libraries()
    if build.manifest().lacks:
        warn("The toolkit lacks cuBLAS or cuRAND, so calls of those will get no estimate.")
        return compiler.Program([each for each in sources if each.stem != "libraries"], flags)
    return compiler.Program(sources, [*flags, "-lcublas", "-lcurand"])


def run_benchmarks(plan: compiler.Plan) -> tuple[gpus.ProfileFile, bool]:
    """The profile, and whether every benchmark ran."""
    printed = plan.binary.with_suffix(".json")
    with printed.open("wb") as file, err.status("Running the microbenchmarks"):
        ran = subprocess.run(
            [plan.binary], env=plan.environment, stdout=file, stderr=subprocess.PIPE, text=True
        )
    # Each figure is a line of stderr too, which starts with its key, in lower case.
    warn("\n".join(line for line in ran.stderr.splitlines() if line[:1].isupper()))
    if not printed.stat().st_size:
        raise FailedError(f"The microbenchmarks {ending(ran.returncode)}, with no profile.")
    return records.read(gpus.ProfileFile, printed), ran.returncode == 0


def keep_earlier(file: Path) -> None:
    if file.exists():
        out.print(f"Kept the earlier one as {shown(keep_copy(file, file.read_bytes()))}")


def store(profile: gpus.ProfileFile) -> Path:
    """Under an id that hides no profile of ours."""
    is_shipped = (gpus.SHIPPED / f"{profile.id}.json").exists()
    profile = replace(profile, id=f"my-{profile.id}" if is_shipped else profile.id)
    file = gpus.CALIBRATED / f"{profile.id}.json"
    keep_earlier(file)
    records.write(file, profile)
    out.print(f"Wrote {shown(file)}, the profile of the {profile.name}", style="green")
    return file


def judge(profile: Path, environment: Mapping[str, str], draft: Path) -> None:
    """Times the test kernels here and now, and prints how far the estimates are from that."""
    tools = build.compilers()
    options = [f"--gpu={profile}", f"--measure={draft}", f"--nvcc={shlex.join(tools.command())}"]
    command = [sys.executable, str(ACCURACY), *options, f"--simulator={build.simulator().parent}"]
    with err.status("Timing the test kernels, and estimating them"):
        ran = subprocess.run(
            command,
            env={**environment, "PATH": disassembler.search_path(tools)},
            capture_output=True,
            errors="replace",
        )
    if ran.returncode != 0:
        raise FailedError(f"The profile's error could not be found:\n{ran.stderr.strip()}")
    times = profile.with_suffix(".csv")
    keep_earlier(times)
    write_bytes(times, draft.read_bytes())
    out.print(f"Wrote {shown(times)}, the test kernels' measured times", style="green")
    out.print(f"\nEstimated against measured, {ran.stdout.strip()}.")


def calibrate() -> bool:
    """False if a benchmark failed."""
    if (reason := gpu.obstacle()) or not (device := gpu.usable()):
        raise CourseError(
            f"`calibrate` measures this machine's GPU, and there is none to use. {reason}\n"
            f"Estimates need none: they are for the {gpus.default().name}."
        )
    with tempfile.TemporaryDirectory(prefix="warpwise-") as folder, gpu_to_ourselves():
        plan = compiler.plan(benchmarks(device), "gpu", Path(folder) / "calibrate")
        with err.status(f"Building the microbenchmarks for the {device}"):
            if stage := plan.failed_stage():
                raise FailedError(f"The microbenchmarks do not {stage} for the {device}.")
        profile, is_whole = run_benchmarks(plan)
        file = store(profile)
        if build.fetch_disassembler():
            judge(file, plan.environment, Path(folder) / "times.csv")
    out.print(f"To use it: {COMMAND} run FILE.cu --estimate {file.stem}")
    return is_whole
