"""`./course grade-class`: a teacher grades a folder of students' copies."""

from pathlib import Path
from typing import Annotated

import typer


def limit(what: str, least: int, most: int) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="N", min=least, max=most, help=what)
    return option


def grade_class(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Holds a folder or zip file for each student.")
    ],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STEP|TOPIC|STAGE]...", help="By default, all.")
    ] = None,
    csv: Annotated[
        Path, typer.Option(metavar="OUT", dir_okay=False, help="The marks, a row a student.")
    ] = Path("grades.csv"),
    junit: Annotated[
        Path, typer.Option(metavar="OUT", dir_okay=False, help="The messages, as JUnit XML.")
    ] = Path("grades.xml"),
    cpu_seconds: Annotated[int, limit("CPU time to run one answer.", 1, 86400)] = 15,
    compile_seconds: Annotated[int, limit("CPU time to compile one answer.", 1, 86400)] = 60,
    memory_mb: Annotated[int, limit("Memory to compile or run one answer.", 256, 1 << 20)] = 4096,
    jobs: Annotated[
        int | None, limit("Answers graded at once. By default, one a core.", 1, 1024)
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier verdict.")] = False,
) -> None:
    """For teachers: grade a folder of students' copies.

    This runs their code with your rights, and is no sandbox: see docs/teachers.md.
    """
    from tools.teach import command
    from tools.teach.judge import Limits

    limits = Limits(cpu_seconds, compile_seconds, memory_mb)
    passed = command.grade_class(folder, names or [], csv, junit, limits, jobs, fresh)
    raise typer.Exit(0 if passed else 1)
