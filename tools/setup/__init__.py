"""From a bare machine to a built course.

What `doctor` and `bootstrap` import runs before any package is installed, and so uses the standard
library alone.
"""
