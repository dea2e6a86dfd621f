"""From a folder of copies to the gradebook."""

import textwrap
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

from tools.base import machine, records
from tools.base.catalog import Step
from tools.base.console import err, note, out, plural
from tools.base.paths import shown
from tools.learn import skeleton
from tools.learn.verdicts import is_done
from tools.setup import build
from tools.teach import answers, copies, gradebook
from tools.teach.gradebook import Row
from tools.teach.judge import Judge, Limits, Mark
from tools.teach.text import printable

LOG_LINES = 20
FOR_THE_TEACHER = ("refused", "ambiguous", "error", "skipped")


@dataclass
class Answer:
    """One that is to be run, with the rows of all who handed it in."""

    step: Step
    sources: answers.Sources
    rows: list[Row] = field(default_factory=list)

    def give(self, mark: Mark) -> None:
        for row in self.rows:
            row.marks[self.step.id] = mark


def find(copy: copies.Copy, step: Step, found: answers.Candidates) -> answers.Sources | Mark:
    """What to run, or the mark of a step that has nothing to run."""
    if not found:
        return Mark("missing", f"no {step.name}.cu was handed in for this step")
    try:
        file = answers.choose(copy, step, found)
        if skeleton.is_untouched(step, copy.read(file)):
            return Mark("not-started", "not started")
        return answers.with_helpers(copy, step, file)
    except answers.AmbiguousError as error:
        return Mark.explained("ambiguous", str(error))
    except copies.RefusedError as error:
        return Mark("refused", str(error))


def read_copy(copy: copies.Copy, steps: Sequence[Step], to_run: dict[object, Answer]) -> Row:
    row = Row(copy.student, sorted(copy.notes))
    candidates = answers.candidates(copy, steps)
    published = 0
    for step in steps:
        found = find(copy, step, candidates.get(step.id, []))
        if isinstance(found, Mark):
            row.marks[step.id] = found
            continue
        to_run.setdefault((step, *sorted(found.items())), Answer(step, found)).rows.append(row)
        solution = step.solution.read_bytes()
        published += any(answers.same_code(source, solution) for source in found.values())
    if not candidates:
        row.notes.append("no file is named as one of these steps, outside solutions/ and build/")
    if published:
        row.notes.append(f"the same as the published solution in {plural(published, 'step')}")
    return row


def graded(judge: Judge, pending: Sequence[Answer], jobs: int) -> Iterator[int]:
    """Yields how many are done, as each is."""
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(judge.grade, each.step, each.sources): each for each in pending}
        for done, future in enumerate(as_completed(futures), 1):
            futures[future].give(future.result())
            yield done
    finally:
        judge.stop()
        pool.shutdown(cancel_futures=True)


def grade(to_run: Sequence[Answer], limits: Limits, jobs: int, fresh: bool) -> None:
    judge = Judge([answer.step for answer in to_run], limits)
    pending = []
    for answer in to_run:
        record = judge.record(answer.step, answer.sources)
        if record.exists() and not fresh:
            answer.give(records.read(Mark, record))
        else:
            pending.append(answer)
    known = len(to_run) - len(pending)
    note(f"{plural(len(to_run), 'different answer')}: {known} graded before, {len(pending)} to go")
    with err.status(f"Graded 0 of {len(pending)}") as status:
        for done in graded(judge, pending, jobs):
            line = f"Graded {done} of {len(pending)}"
            status.update(line)
            if not err.is_terminal and (done * LOG_LINES) % len(pending) < LOG_LINES:
                note(line)


def show(row: Row, steps: Sequence[Step]) -> None:
    others = [f"{n} {total}" for total, n in row.totals().items() if n and total != "passed"]
    passed = f"{row.totals()['passed']} of {len(steps)} passed"
    out.print(f"{row.student}: {', '.join([passed, *others])}")
    remarks = list(row.notes)
    for step in steps:
        mark = row.marks[step.id]
        if mark.status in FOR_THE_TEACHER:
            more = f"\n{mark.message}" if mark.status in ("ambiguous", "error") else ""
            remarks.append(f"{step.id}: {mark.status}: {mark.summary}{more}".strip())
    for remark in remarks:
        out.print(textwrap.indent(printable(remark, keep_lines=True), "  "), style="yellow")


def grade_class(
    folder: Path,
    names: Sequence[str],
    csv: Path,
    junit: Path,
    limits: Limits,
    jobs: int | None,
    fresh: bool,
) -> bool:
    submissions = copies.submissions(folder)
    outputs = {"--csv": csv, "--junit": junit}
    gradebook.check_outputs(outputs, submissions.values())
    steps = build.course().select_steps(names)
    to_run: dict[object, Answer] = {}
    with err.status("Reading the copies"):
        rows = [read_copy(copies.open_copy(*each), steps, to_run) for each in submissions.items()]
    if to_run:
        try:
            grade(list(to_run.values()), limits, jobs or machine.cores(), fresh)
        except KeyboardInterrupt:
            note("Stopped. The verdicts so far are kept: run it again, without --fresh, to go on.")
            raise
    for row in rows:
        show(row, steps)
    gradebook.save(outputs, [gradebook.as_csv(rows, steps), gradebook.as_junit(rows, steps)])
    out.print(f"\nWrote {shown(csv)} and {shown(junit)}: {plural(len(rows), 'student')}.")
    return all(is_done(mark.status) for row in rows for mark in row.marks.values())
