"""The options of `load`, which `mine --file` shares."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from apriori_sql.options import option_types
from apriori_sql.options.base import DEFAULT_TABLE, ColumnOptions, ResourceOptions, declare_option


def parse_binning(text: str) -> tuple[str, list[float]]:
    """Split a --bin or --cut value, such as `Age=4` or `Age=13,60`, into its column and numbers."""
    column, _, numbers = text.rpartition("=")
    return column, [float(number) for number in numbers.split(",")]


@dataclass(frozen=True, eq=False, repr=False)
class LayoutOptions(ColumnOptions):
    """How baskets are laid out in rows and columns. These options apply to both tables and files."""

    layout: str | None = declare_option(
        option_types.make_choice_type("long", "basket", "onehot", "table"),
        "The data layout: a row per item (long), a row of items per transaction (basket), a boolean column per item "
        "(onehot), or categorical columns (table). Default: inferred.",
    )
    column: tuple[str, ...] = declare_option(
        option_types.COLUMNS, "A column that contains items, or a range of columns as FIRST..LAST.", ()
    )
    bin: tuple[str, ...] = declare_option(
        option_types.BINS, "Discretize a numeric column into N equal-frequency bins, each of which is an item.", ()
    )
    cut: tuple[str, ...] = declare_option(
        option_types.CUTS, "Discretize a numeric column at these bin edges; each bin is an item.", ()
    )

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield from super().list_conflicts()
        binned_columns = [parse_binning(binning)[0].casefold() for binning in (*self.bin, *self.cut)]
        yield (
            binned_columns and (self.item or self.layout not in (None, "table")),
            "--bin and --cut are for the table layout.",
        )
        yield len(set(binned_columns)) < len(binned_columns), "Give each column one --bin or --cut."


@dataclass(frozen=True, eq=False, repr=False)
class ReadOptions(LayoutOptions):
    """How to read files."""

    case: str | None = declare_option(
        option_types.make_choice_type("merge", "keep"),
        "Merge items that differ only in case (the default), or keep them distinct.",
    )
    header: bool | None = declare_option(
        option_types.FLAG, "Whether the first row contains column names. Default: inferred."
    )
    skip: int | None = declare_option(
        option_types.COUNT_OR_ZERO, "The number of lines to skip before the header or the data. Default: inferred."
    )
    item_separator: str | None = declare_option(
        option_types.make_text_type("TEXT"),
        "The separator between items in one cell; 'list' for ['a', 'b'], or 'none'.",
    )
    padding: str | None = declare_option(
        option_types.make_text_type("WORD"), "A placeholder such as NA that means no item, or 'none'."
    )
    date_order: str | None = declare_option(
        option_types.make_choice_type("dmy", "mdy"), "The order of day and month in a date such as 03/04/2024."
    )
    delimiter: str | None = declare_option(
        option_types.make_text_type("CHAR"), "The field delimiter of a text file: a character, 'tab' or 'space'."
    )
    encoding: str | None = declare_option(
        option_types.make_text_type("NAME"), "A text file's encoding, such as cp1252 or utf-16. Default: utf-8."
    )
    sheet: str | None = declare_option(option_types.make_text_type("NAME"), "The sheet of an Excel workbook.")


@dataclass(frozen=True, eq=False, repr=False)
class LoadOptions(ResourceOptions, ReadOptions):
    table: str = declare_option(option_types.make_text_type("NAME"), "The table to load into.", DEFAULT_TABLE)
    append: bool = declare_option(option_types.FLAG, "Append rows to the existing table.", False)
    again: bool = declare_option(
        option_types.FLAG, "With --append, allow a duplicate: a file whose content is already loaded.", False
    )
    replace: bool = declare_option(option_types.FLAG, "Replace the table if it exists.", False)

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield from super().list_conflicts()
        yield self.append and self.replace, "Give --append or --replace, not both."
        yield self.again and not self.append, "--again is for --append: give both, or leave out --again."
