"""Commands that run two at a time and are killed at seeded moments lose nothing."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import suppress

ROUNDS = 60 if os.environ.get("WARPWISE_TRIALS") == "all" else 3
STEP = "stage2_memory/matmul/2_tiled"
NOTES = "Tiles cut the loads. 分块减少了访存。\n"
COMMANDS = [
    ("check", STEP),
    ("reset", STEP),
    ("hint", STEP),
    ("profile", STEP),
    ("run", STEP),
    ("watch", STEP),
    ("report", "matmul"),
    ("report", "matmul", "--render-only"),
]


def start(student, command):
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen(
        student.command(*command), env=student.env, start_new_session=True, **silent
    )


def test_killed_commands_lose_nothing_and_leave_the_next_one_working(student):
    file, results = student.root / f"{STEP}.cu", student.root / "results"
    answer = (student.root / "solutions" / f"{STEP}.cu").read_bytes()
    file.write_bytes(answer)
    assert student("report", "matmul").returncode == 0
    notes = results / "notes" / "stage2_memory.md"
    notes.write_text(NOTES)
    stored = sorted(results.rglob("*.json"))
    assert stored

    chance = random.Random(1)
    for number in range(ROUNDS):
        mine = answer + f"// Round {number}\n".encode()
        file.write_bytes(mine)
        if chance.random() < 0.3:  # So that CMake, too, is at work when the kill comes.
            (student.root / "cmake" / "gpu.cmake").touch()
        for process in [start(student, command) for command in chance.sample(COMMANDS, 2)]:
            time.sleep(chance.uniform(0, 1.5))
            kill = chance.choice([os.kill, os.killpg])  # The first leaves its children running.
            with suppress(ProcessLookupError):
                kill(process.pid, chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
            process.wait(timeout=120)
        assert mine in [each.read_bytes() for each in file.parent.glob(f"{file.name}*")]
        assert notes.read_text() == NOTES
        assert all(json.loads(each.read_text())["version"] for each in stored)
        assert student("list").returncode == 0

    file.write_bytes(answer)
    assert student("check", STEP).returncode == 0
    assert student("report", "matmul").returncode == 0
    assert NOTES in (results / "stage2_memory" / "README.md").read_text()
