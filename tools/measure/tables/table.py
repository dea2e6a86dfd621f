"""A table, and the same as Markdown or CSV. Cells are text, whatever they hold."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tools.measure.tables.figures import ABSENT

FIGURE = re.compile(rf"≈?[\d.,]+[×%]?|{ABSENT}|unsolved|")


class Linked(str):
    """A cell that leads to a file, on a page that has links."""

    file: Path

    @classmethod
    def to(cls, file: Path, text: str) -> "Linked":
        cell = cls(text)
        cell.file = file
        return cell


def link(text: str, file: Path, folder: Path) -> str:
    """For a page in that folder."""
    return f"[{escaped(text)}]({quote(os.path.relpath(file, folder))})"


@dataclass(frozen=True)
class Table:
    caption: str
    rows: Sequence[dict[str, str]]  # Each maps a column's heading to its cell.

    @property
    def columns(self) -> list[str]:
        """Those with something to say."""
        headings = dict.fromkeys(heading for row in self.rows for heading in row)
        return [h for h in headings if any(cell not in ("", ABSENT) for cell in self.cells(h))]

    def cells(self, column: str) -> list[str]:
        return [row.get(column, "") for row in self.rows]

    def is_numeric(self, column: str) -> bool:
        return all(FIGURE.fullmatch(cell) for cell in self.cells(column))

    def markdown(self, folder: Path | None = None) -> str:
        """With links, for a page in `folder`."""

        def shown(cell: str) -> str:
            return (
                link(cell, cell.file, folder)
                if folder and isinstance(cell, Linked)
                else escaped(cell)
            )

        columns = self.columns
        lines = [
            [escaped(column) for column in columns],
            ["---:" if self.is_numeric(column) else "---" for column in columns],
            *([shown(row.get(column, "")) for column in columns] for row in self.rows),
        ]
        caption = f"**{escaped(self.caption)}**\n\n" if self.caption else ""
        return caption + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escaped(text: str) -> str:
    """One line of Markdown that shows exactly this text."""
    return re.sub(r"[\\`*|<\[\]&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def as_csv(rows: Iterable[dict[str, object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return int(value) if value.is_integer() else f"{value:.6g}"
        is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    records = [{key: cell(value) for key, value in row.items()} for row in rows]
    text = io.StringIO()
    headings = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.DictWriter(text, headings, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()
