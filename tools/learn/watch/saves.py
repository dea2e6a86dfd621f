"""Noticing saves by content, since WSL2's Windows drives give no events and unreliable times."""

import itertools
import time
from collections.abc import Sequence

from tools.base.catalog import Step

OTHERS_PER_LOOK = 8  # Opening a file on a Windows drive is slow, so the other steps take turns.
SECONDS_UNTIL_GONE = 2.0


def content(step: Step) -> bytes:
    try:
        return step.file.read_bytes()
    except OSError:  # It is being renamed, or an editor on Windows holds it open.
        return b""


class Saves:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.saved = {step: content(step) for step in steps}
        self.changing: dict[Step, tuple[bytes, float]] = {}
        self.turns = itertools.cycle(steps)

    def look(self, current: Step) -> list[Step]:
        """The steps with a new save, the current one first."""
        steps = [current, *self.changing, *itertools.islice(self.turns, OTHERS_PER_LOOK)]
        return [step for step in dict.fromkeys(steps) if self.has_settled(step)]

    def has_settled(self, step: Step) -> bool:
        """A save counts once two looks agree. An empty or missing file gets longer to return."""
        now = content(step)
        before, since = self.changing.pop(step, (None, 0.0))
        if now == self.saved[step]:
            return False
        if now != before:
            self.changing[step] = now, time.monotonic()
        elif not now and time.monotonic() - since < SECONDS_UNTIL_GONE:
            self.changing[step] = now, since
        else:
            self.saved[step] = now
        return step not in self.changing
