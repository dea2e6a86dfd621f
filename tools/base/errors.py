"""The errors that reach the user as a message and an exit status, never as a traceback."""


class CourseError(Exception):
    """Wrong usage or set-up."""

    status = 2


class FailedError(CourseError):
    """The command was right, and the code that it was given failed."""

    status = 1
