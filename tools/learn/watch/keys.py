"""Single keys from the terminal, which gets its settings back whenever we stop or end."""

import os
import re
import select
import signal
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

STDIN = 0
ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[^@-~]*|O)?.?")  # An arrow key is no letter.


def is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(STDIN) == os.getpgrp()
    except OSError:  # Not our controlling terminal, so no job control applies.
        return os.isatty(STDIN)


class Keys:
    def __init__(self) -> None:
        self.settings: list[Any] | None = None  # the terminal's own, while we have changed them

    def take_terminal(self) -> bool:
        """True when it has just become ours: at the start, and after `fg`."""
        if self.settings or not is_in_foreground():
            return False
        self.settings = termios.tcgetattr(STDIN)
        tty.setcbreak(STDIN, termios.TCSANOW)
        return True

    def return_terminal(self) -> None:
        if self.settings and is_in_foreground():
            with suppress(termios.error):  # Its window may have closed.
                termios.tcsetattr(STDIN, termios.TCSANOW, self.settings)
        self.settings = None

    def suspend(self, *_: object) -> None:
        self.return_terminal()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, self.suspend)

    def wait(self, seconds: float) -> str:
        """What is typed in that time."""
        if not self.settings:
            time.sleep(seconds)
        elif select.select([STDIN], [], [], seconds)[0] and self.settings:
            typed = os.read(STDIN, 256).decode(errors="replace")
            return ESCAPE_SEQUENCE.sub("", typed).lower() if typed else "q"
        return ""


@contextmanager
def keyboard() -> Iterator[Keys]:
    keys = Keys()
    signal.signal(signal.SIGTSTP, keys.suspend)
    signal.signal(signal.SIGCONT, lambda *_: keys.return_terminal())  # A shell may have reset it.
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, signal.default_int_handler)
    try:
        yield keys
    finally:
        keys.return_terminal()
