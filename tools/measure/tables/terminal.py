"""A report's table in the terminal."""

import textwrap

from rich import box
from rich.table import Table as RichTable

from tools.base.console import out
from tools.measure.tables.table import Table

HEADING_WIDTH = 7


def show_table(title: str, table: Table) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for column in table.columns:
        is_numeric = table.is_numeric(column)
        stacked = textwrap.wrap(
            column, HEADING_WIDTH, break_long_words=False, break_on_hyphens=False
        )
        drawn.add_column(
            "\n".join(stacked) if is_numeric else column,
            justify="right" if is_numeric else "left",
            overflow="fold",
            no_wrap=is_numeric,
        )
    for row in table.rows:
        drawn.add_row(*(row.get(column, "") for column in table.columns))
    out.print("\n" + ": ".join(filter(None, [title, table.caption])), style="bold")
    out.print(drawn, soft_wrap=False)
