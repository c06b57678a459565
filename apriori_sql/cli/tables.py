"""Renders rows as a plain-text table."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from apriori_sql.formatting import escape_control_characters

ALL_DIGITS = 15
# A table exceeds the terminal's width rather than wrap a number, or wrap text to fewer characters than this.
_MIN_TEXT_WIDTH = 10
_COLUMN_GAP = 2


def render_table(columns: Sequence[str], rows: Sequence[Sequence[Any]], width: int, digits: int = 3) -> str:
    numeric_indexes = {
        index for row in rows for index, value in enumerate(row) if isinstance(value, int | float | Decimal)
    }
    headers = [Text(escape_control_characters(name)) for name in columns]
    cells = [[Text(escape_control_characters(_format_cell(value, digits))) for value in row] for row in rows]

    def compute_min_width() -> int:
        widths = [
            max(line.cell_len for text in column for line in text.split(allow_blank=True))
            for column in zip(headers, *cells, strict=True)
        ]
        return sum(
            _COLUMN_GAP + (column_width if index in numeric_indexes else min(column_width, _MIN_TEXT_WIDTH))
            for index, column_width in enumerate(widths)
        )

    if compute_min_width() > width:
        for index in numeric_indexes:
            headers[index].plain = headers[index].plain.replace("_", "_\n")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        is_numeric = index in numeric_indexes
        table.add_column(header, justify="right" if is_numeric else "left", no_wrap=is_numeric, overflow="fold")
    for row in cells:
        table.add_row(*row)
    console = Console(width=max(width, compute_min_width() - _COLUMN_GAP), color_system=None)
    with console.capture() as capture:
        console.print(table)
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())


def _format_cell(value: Any, digits: int) -> str:
    if isinstance(value, list):
        return ", ".join(
            f'"{element}"' if isinstance(element, str) and "," in element else _format_cell(element, ALL_DIGITS)
            for element in value
        )
    if not isinstance(value, float):
        return "NULL" if value is None else str(value)
    text = f"{value:.{digits}g}" if abs(value) < 0.1 or digits >= ALL_DIGITS else f"{value:.{digits}f}"
    # Add digits rather than round to 1: a confidence of 2,999 in 3,000 is shown as 0.9997.
    rounds_to_one = float(text) == 1 and value != 1
    return _format_cell(value, digits + 1) if rounds_to_one else text
