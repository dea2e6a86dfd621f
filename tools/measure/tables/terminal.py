"""A report's table in the terminal."""

from rich import box
from rich.table import Table as RichTable

from tools.base.console import out
from tools.measure.tables.table import Table


def show_table(title: str, table: Table) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for column in table.columns:
        is_numeric = table.is_numeric(column)
        drawn.add_column(
            column.replace(" ", "\n", 1) if is_numeric else column,
            justify="right" if is_numeric else "left",
            overflow="fold",
            no_wrap=is_numeric,
        )
    for row in table.rows:
        drawn.add_row(*(row.get(column, "") for column in table.columns))
    out.print("\n" + ": ".join(filter(None, [title, table.caption])), style="bold")
    out.print(drawn, soft_wrap=False)
