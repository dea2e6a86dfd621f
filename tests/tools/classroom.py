"""A folder of students' copies, and grading it."""

import csv
import shutil
import subprocess
from functools import cache
from xml.etree import ElementTree

from tools.base.paths import ROOT

TOPIC = "stage2_memory/matmul"
NAIVE = f"{TOPIC}/1_naive"
FILE = f"{NAIVE}.cu"
SOLUTION = (ROOT / "solutions" / FILE).read_text()
ON_HOST = "CUDA_CHECK(cudaGetLastError());"


@cache
def can_sandbox():
    command = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and subprocess.run(command, capture_output=True).returncode == 0


class Classroom:
    def __init__(self, course, top):
        self.course, self.top, self.folder = course, top, top / "class"

    def place(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def hand_in(self, files):
        for name, text in files.items():
            self.place(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def grade(self, *arguments, **env):
        options = [] if can_sandbox() else ["--no-sandbox"]
        return self.course("grade-class", self.folder, *arguments, *options, cwd=self.top, **env)

    def rows(self):
        with (self.top / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def statuses(self):
        return {name: row[NAIVE] for name, row in self.rows().items()}

    def message(self, student):
        suites = ElementTree.parse(self.top / "grades.xml")
        return suites.find(f"testsuite[@name='{student}']/testcase[@name='{NAIVE}']/*").text
