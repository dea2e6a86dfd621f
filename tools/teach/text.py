"""Students' names and messages, made safe for a terminal, a spreadsheet and XML."""

import re

CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff"
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
READ_AS_A_VALUE = re.compile(rf"true\s*$|false\s*$|({MONTHS})[a-z]*\W*\d", re.IGNORECASE)


def printable(text: str, keep_lines: bool = False) -> str:
    """Control characters, and bytes of a file's name that are not UTF-8, become escapes."""
    decoded = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    unwanted = f"[{CONTROLS}]" if keep_lines else rf"[{CONTROLS}\t\n]"
    return re.sub(unwanted, lambda found: ascii(found[0])[1:-1], decoded)


def spreadsheet_text(name: str) -> str:
    """An apostrophe goes before what could be taken for a formula, a number or a date."""
    return name if name[:1].isalpha() and not READ_AS_A_VALUE.match(name) else f"'{name}"
