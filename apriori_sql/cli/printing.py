"""Prints rows as a table that fits the terminal, or exports them."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from apriori_sql.api.output import PendingRows, RowList, check_output_path, open_row_list, write_atomically
from apriori_sql.cli.messages import print_stderr
from apriori_sql.cli.tables import render_table
from apriori_sql.errors import UsageError
from apriori_sql.formatting import escape_control_characters, format_count
from apriori_sql.options.analysis import OutputOptions
lazy from apriori_sql.api.explaining import Explanation

_SCREEN_ROWS = 20
# The table width when the output is not a terminal.
_FILE_WIDTH = 200
_SHORT_COLUMN_NAMES = frozendict(
    support_count="count",
    rule_id="id",
    expected_count="expected",
    customer_count="customers",
    top_customer_share="top_share",
)
# A table omits these columns, unless it is sorted by one. Exports include them.
_HIDDEN_COLUMNS = frozenset({"antecedent_count", "consequent_count", "size"})


def check_destination(output: OutputOptions) -> OutputOptions:
    """Return `output`, after checking that it can be written, so that no work is wasted."""
    if output.output:
        check_output_path(output.output, output.overwrite)
    if output.effective_format == "parquet" and not output.output and sys.stdout.isatty():
        raise UsageError("Parquet is not text. Give --output FILE.")
    return output


def choose_row_limit(output: OutputOptions, limit: int | None) -> int | None:
    return _SCREEN_ROWS if limit is None and output.is_on_screen else limit


def print_rows(rows: PendingRows, output: OutputOptions, limit: int | None = None, digits: int = 3) -> None:
    """Print or export at most `limit` rows. A table shows `digits` digits of each number."""
    if output.effective_format != "table":
        with _open_destination(output) as temp_path:
            rows.apply_limit(limit).export_rows(output.effective_format, temp_path)
        return
    rows = (rows if rows.unlimited else rows.materialize()).apply_limit(choose_row_limit(output, limit))
    _print_table(*rows.fetch_rows(), rows.count_unlimited_rows(), output, digits)


def print_row_list(rows: RowList, output: OutputOptions) -> None:
    with open_row_list(rows) as pending:
        print_rows(pending, output)


def print_listing(rows: PendingRows, output: OutputOptions, sort: str | None, label_columns: Mapping[str, str]) -> None:
    """Print or export rules, itemsets, bundles, pairs or related items.

    `label_columns` maps each item column to the column with its labels, which a table shows instead if it is there.
    """
    if output.effective_format != "table":
        with _open_destination(output) as temp_path:
            rows.export_rows(output.effective_format, temp_path, finite_columns=("support", "confidence", "lift"))
        return
    columns, values = rows.fetch_rows()
    hidden = {*label_columns.values(), *_HIDDEN_COLUMNS} - {sort}
    visible = [name for name in columns if name not in hidden]
    indexes = [columns.index(label_columns[name] if label_columns.get(name) in columns else name) for name in visible]
    cells = [[row[index] for index in indexes] for row in values]
    _print_table([_SHORT_COLUMN_NAMES.get(name, name) for name in visible], cells, rows.count_unlimited_rows(), output)


def print_explanation(explanation: Explanation, output: OutputOptions) -> None:
    if output.effective_format == "markdown":
        _print_text(explanation.markdown(), output)
    elif output.effective_format == "table":
        tables = (
            f"\n{section.title}\n{render_table(section.columns, section.rows, _get_width(output))}"
            for section in explanation.sections
        )
        _print_text(f"{escape_control_characters(explanation.headline)}\n{''.join(tables)}", output)
    else:
        print_row_list(explanation.rows, output)
        print_stderr(explanation.headline)
    print_stderr(*explanation.notes)


def _get_width(output: OutputOptions) -> int:
    return _FILE_WIDTH if output.output else shutil.get_terminal_size((_FILE_WIDTH, 0)).columns


def _print_table(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], total_row_count: int, output: OutputOptions, digits: int = 3
) -> None:
    omitted = (
        f"; {total_row_count - len(rows):,} more not shown (see --limit and --output)"
        if total_row_count > len(rows)
        else ""
    )
    table = render_table(columns, rows, _get_width(output), digits)
    _print_text(f"{table}{format_count(len(rows), 'row')}{omitted}.\n", output)


def _print_text(text: str, output: OutputOptions) -> None:
    with _open_destination(output) as temp_path:
        temp_path.write_text(text, encoding="utf-8")


@contextmanager
def _open_destination(output: OutputOptions) -> Iterator[Path]:
    """Yield a temporary path to write. Its file then becomes --output, or is copied to standard output."""
    if output.output:
        with write_atomically(output.output, output.overwrite) as temp_path:
            yield temp_path
        print_stderr(f"Wrote {output.output}.")
        return
    with TemporaryDirectory(prefix="apriori-sql-") as directory:
        yield (temp_path := Path(directory, "rows"))
        sys.stdout.flush()
        with temp_path.open("rb") as file:
            if sys.stdout.isatty() and output.effective_format != "table":
                sys.stdout.writelines(escape_control_characters(line.decode()) for line in file)
            else:
                shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
