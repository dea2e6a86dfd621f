"""Running a built program on the simulator, and never on the real runtime by mistake."""

import subprocess
from collections.abc import Mapping, Sequence

from tools.base import records
from tools.base.errors import CourseError
from tools.run.compiler import Plan
from tools.run.findings import Findings
from tools.run.process import run_in_foreground
from tools.setup import build

ESTIMATE_ONLY = {"WARPSIM_ESTIMATE_ONLY": "1"}


def provide_simulator(plan: Plan) -> None:
    """The loader only warns when it cannot preload a library, so ask it before the run."""
    library = build.simulator()
    env = {**plan.environment, "LD_TRACE_LOADED_OBJECTS": "1"}
    loader = subprocess.run([plan.binary], env=env, capture_output=True, text=True)
    lost = [line.strip() for line in loader.stdout.splitlines() if "not found" in line]
    if lost or str(library) not in loader.stdout:
        details = "\n".join([*lost, loader.stderr.strip()]).strip()
        raise CourseError(f"The program cannot start with the simulator, {library}:\n{details}")


def simulate(
    plan: Plan, arguments: Sequence[str], settings: Mapping[str, str], stdin: int | None
) -> tuple[int, Findings]:
    """The program's status, and what the simulator found."""
    provide_simulator(plan)
    findings = plan.binary.with_name(f"{plan.binary.name}.findings.json")
    env = {**plan.environment, **settings, "WARPSIM_JSON": str(findings)}
    status = run_in_foreground([str(plan.binary), *arguments], env, stdin)
    if not findings.exists():
        return status, Findings("unreported")
    return status, records.read(Findings, findings)
