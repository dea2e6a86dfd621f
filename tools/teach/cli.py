"""The command lines of `./course grade-class` and `./course handout`."""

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
    points: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Steps and their weights."),
    ] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write a page for each student here."),
    ] = None,
    one_student: Annotated[
        bool, typer.Option("--one-student", help="FOLDER is one student's copy.")
    ] = False,
    gradescope: Annotated[
        Path | None,
        typer.Option(metavar="OUT", dir_okay=False, help="Gradescope's results, of one student."),
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run students' code with your rights.")
    ] = False,
    cpu_seconds: Annotated[int, limit("CPU time to run one answer.", 1, 86400)] = 15,
    compile_seconds: Annotated[int, limit("CPU time to compile one answer.", 1, 86400)] = 60,
    memory_mb: Annotated[int, limit("Memory to compile or run one answer.", 256, 1 << 20)] = 4096,
    jobs: Annotated[
        int | None, limit("Answers graded at once. By default, one a core.", 1, 1024)
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier verdict.")] = False,
) -> None:
    """For teachers: grade a folder of students' copies.

    Their code is compiled and run in a sandbox: see docs/teachers.md.
    """
    from tools.teach import command
    from tools.teach.judge import Limits

    request = command.Request(
        folder=folder,
        one_student=one_student or gradescope is not None,
        names=names or [],
        weights=points,
        csv=csv,
        junit=junit,
        feedback=feedback,
        gradescope=gradescope,
        limits=Limits(cpu_seconds, compile_seconds, memory_mb),
        jobs=jobs,
        fresh=fresh,
        sandboxed=not no_sandbox,
    )
    raise typer.Exit(0 if command.grade_class(request) else 1)


def handout(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STEP|TOPIC|STAGE]...", help="Those to withhold. By default, all."),
    ] = None,
) -> None:
    """For teachers: copy the course for students, without these steps' solutions."""
    from tools.teach.handout import make_handout

    make_handout(folder, names or [])
