"""One grading in the background, so that keys work meanwhile and a newer save can cut it short."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tools.base import records
from tools.base.catalog import Step
from tools.base.paths import BUILD
from tools.learn import grading
from tools.learn.verdicts import Verdict, verdict_file


class Job:
    def __init__(self, step: Step, answer: grading.Answer) -> None:
        self.step = step
        self.folder = Path(tempfile.mkdtemp(prefix="warpwise-"))
        self.result, self.log = self.folder / "verdict.json", self.folder / "log"
        with self.log.open("wb") as log:
            self.grader = subprocess.Popen(
                [grading.GRADER, step.id, *answer.arguments(), "--json", self.result],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def has_ended(self) -> bool:
        return self.grader.poll() is not None

    def record_verdict(self) -> Verdict:
        printed = self.log.read_text(errors="replace")
        verdict = grading.read_result(Verdict, self.step, self.grader.wait(), self.result, printed)
        records.write(verdict_file(self.step), verdict)
        return verdict

    def close(self) -> None:
        if not self.has_ended():
            with suppress(ProcessLookupError):
                os.killpg(self.grader.pid, signal.SIGTERM)
            self.grader.wait()
        for folder in (self.folder, *BUILD.glob(f"scratch/{self.grader.pid}-*")):
            shutil.rmtree(folder, ignore_errors=True)
