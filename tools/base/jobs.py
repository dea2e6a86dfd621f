"""Running many slow jobs on all cores, behind a progress bar."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from time import monotonic
from typing import TypeVar

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from tools.base import machine
from tools.base.console import err, note

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_BETWEEN_LOG_LINES = 10


def run_all(
    what: str, job: Callable[[Item], Result], items: Sequence[Item], at_once: int = 0
) -> list[Result]:
    """The results, in the items' order. Where there is no terminal, lines replace the bar."""
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    pool = ThreadPoolExecutor(at_once or machine.cores())
    last_line = monotonic()
    try:
        with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
            task = bar.add_task(what, total=len(items))
            pending = [pool.submit(job, item) for item in items]
            for done, future in enumerate(as_completed(pending), 1):
                future.result()  # An error ends the rest at once.
                bar.advance(task)
                if not err.is_terminal and monotonic() > last_line + SECONDS_BETWEEN_LOG_LINES:
                    note(f"{what} [{done}/{len(items)}]")
                    last_line = monotonic()
        return [future.result() for future in pending]
    finally:
        pool.shutdown(cancel_futures=True)
