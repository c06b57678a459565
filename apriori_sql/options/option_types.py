"""The value types of options: what a caller may pass, and how it is validated."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from apriori_sql.errors import UsageError, suggest_names
from apriori_sql.options.attachments import parse_attachment

# A threshold's numerator or denominator, multiplied by two counts, must fit in DuckDB's 128-bit integers.
_MAX_FRACTION_TERM = 10**18


@dataclass(frozen=True)
class OptionType:
    """How an option's values are documented and parsed.

    `metavar` is the placeholder in --help, and `annotation` is the Python type that callers see.
    `parse(value, flag)` validates and converts a value. `restore` converts a stored JSON value, without validation.
    """

    metavar: str
    annotation: str
    parse: Callable[[Any, str], Any]
    restore: Callable[[Any], Any] = lambda stored: stored
    is_repeatable: bool = False


def _reject_value(option: str, expected: str, value: Any) -> NoReturn:
    actual = repr(value) if isinstance(value, str | int | float | None) else f"a {type(value).__name__}"
    raise UsageError(f"{option} must be {expected}, not {actual}.")


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _parse_flag(value: Any, option: str) -> bool:
    if not isinstance(value, bool) and getattr(value, "dtype", None) != "bool":
        _reject_value(option, "True or False", value)
    return bool(value)


def _parse_text(value: Any, option: str) -> str:
    return value if isinstance(value, str) else _reject_value(option, "text", value)


def _parse_column(value: Any, option: str) -> str:
    return str(value) if type(value) is int else _parse_text(value, option)


def _parse_item(value: Any, option: str) -> str:
    if value is None or (isinstance(value, Iterable) and not isinstance(value, str)):
        _reject_value(option, "an item or a list of items", value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parse_group(value: Any, option: str) -> str:
    return "NULL" if value is None else _parse_item(value, option)


def _parse_path(value: Any, option: str) -> Path:
    return Path(value) if isinstance(value, str | os.PathLike) else _reject_value(option, "a path", value)


def _parse_table(value: Any, option: str) -> Any:
    if isinstance(value, int | float | bytes | Mapping):
        _reject_value(option, "a table's name, a relation or a data frame", value)
    return value


def _parse_table_or_file(value: Any, option: str) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else _parse_table(value, option)


def _parse_tables(value: Any, option: str) -> tuple[Any, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(_parse_table_or_file(element, option) for element in values)


def _parse_number(value: Any, option: str) -> Fraction:
    """Return the exact fraction meant by 0.14, "14%", "5/6" or the float 5 / 6."""
    try:
        if isinstance(value, float):
            simplest = Fraction(value).limit_denominator(10**7)
            return simplest if float(simplest) == value else Fraction(str(value))
        text = str(value).strip()
        return Fraction(text[:-1].strip()) / 100 if text.endswith("%") else Fraction(text)
    except ValueError, ZeroDivisionError, OverflowError:
        _reject_value(option, "a number such as 0.05 or 5%", value)


def _parse_proportion(value: Any, option: str) -> Fraction:
    fraction = _parse_number(value, option)
    if not 0 <= fraction <= 1:
        raise UsageError(f"{option} must be from 0 to 1, written as 0.5 or 50%, not {value}.")
    return fraction


def _limit_denominator(fraction: Fraction) -> Fraction:
    """Round `fraction` up, if necessary, so that its denominator is at most _MAX_FRACTION_TERM."""
    return (
        fraction
        if fraction.denominator <= _MAX_FRACTION_TERM
        else Fraction(math.ceil(fraction * _MAX_FRACTION_TERM), _MAX_FRACTION_TERM)
    )


def _parse_support(value: Any, option: str) -> Fraction:
    fraction = _parse_number(value, option)
    if not 0 < fraction <= 1:
        raise UsageError(
            f"{option} is a fraction of the transactions, above 0 and at most 1: write 0.01 or 1%, not {value}. "
            "For a number of transactions, use --min-count."
        )
    return _limit_denominator(fraction)


def _parse_lift(value: Any, option: str) -> Fraction:
    lift = _parse_number(value, option)
    if not 0 <= lift <= _MAX_FRACTION_TERM:
        raise UsageError(f"{option} must be 0 or more, such as 1.5, not {value}.")
    return _limit_denominator(lift)


def _parse_integer(value: Any, option: str, minimum: int) -> int:
    if not re.fullmatch(r"\d{1,18}(\.0*)?", str(value)) or int(str(value).split(".")[0]) < minimum:
        _reject_value(option, f"a whole number, {minimum} or more", value)
    return int(str(value).split(".")[0])


def _parse_byte_size(value: Any, option: str) -> str:
    if not re.fullmatch(r"\d+(\.\d+)?\s*[KMGT]i?B", str(value), re.IGNORECASE):
        _reject_value(option, "a size such as 700MB or 4GB", value)
    return str(value)


def _parse_bins(value: Any, option: str) -> str:
    if not re.fullmatch(r"(?s).+= *([2-9]|[1-9][0-9]{1,2})", _parse_text(value, option)):
        _reject_value(option, "a column and from 2 to 999 bins, such as Age=4", value)
    return str(value)


def _parse_cuts(value: Any, option: str) -> str:
    column, _, points = _parse_text(value, option).rpartition("=")
    numbers = [float(point) for point in points.split(",") if re.fullmatch(r" *-?[0-9]{0,18}\.?[0-9]{1,18} *", point)]
    if not column or len(numbers) <= points.count(",") or numbers != sorted(set(numbers)):
        _reject_value(option, "a column and increasing numbers, such as Age=13,60", value)
    return str(value)


def parse_choice(value: Any, option: str, choices: Iterable[str]) -> str:
    if _parse_text(value, option) not in choices:
        raise UsageError(f"{option} cannot be {value!r}. {suggest_names(value, choices)}")
    return str(value)


def make_text_type(metavar: str) -> OptionType:
    return OptionType(metavar, "str", _parse_text)


def make_choice_type(*choices: str) -> OptionType:
    return OptionType(
        "|".join(choices), f"Literal[{', '.join(map(repr, choices))}]", partial(parse_choice, choices=choices)
    )


def make_repeatable(element_type: OptionType, keeps_duplicates: bool = False) -> OptionType:
    """Return a type that accepts one value of `element_type` or a collection of them, and parses to a tuple."""

    def parse_values(value: Any, option: str) -> tuple[Any, ...]:
        values = [element_type.parse(element, option) for element in (value if _is_collection(value) else [value])]
        return tuple(values if keeps_duplicates else dict.fromkeys(values))

    return OptionType(
        element_type.metavar,
        f"{element_type.annotation} | Iterable[{element_type.annotation}]",
        parse_values,
        tuple,
        is_repeatable=True,
    )


FLAG = OptionType("", "bool", _parse_flag)
COUNT = OptionType("N", "int", partial(_parse_integer, minimum=1))
COUNT_OR_ZERO = OptionType("N", "int", partial(_parse_integer, minimum=0))
SHARE = OptionType("SHARE", "Number", _parse_proportion, Fraction)
SUPPORT = OptionType("SHARE", "Number", _parse_support, Fraction)
CONFIDENCE = OptionType(
    "SHARE", "Number", lambda value, option: _limit_denominator(_parse_proportion(value, option)), Fraction
)
LIFT = OptionType("NUMBER", "Number", _parse_lift, Fraction)
SIZE = OptionType("SIZE", "str", _parse_byte_size)
SQL = make_text_type("SQL")
FILE = OptionType("FILE", "AnyPath", _parse_path)
COLUMN = OptionType("COLUMN", "str | int", _parse_column)
COLUMNS = make_repeatable(COLUMN)
BINS = make_repeatable(OptionType("COLUMN=N", "str", _parse_bins))
CUTS = make_repeatable(OptionType("COLUMN=A,B", "str", _parse_cuts))
ITEMS = make_repeatable(OptionType("ITEM", "Item", _parse_item))
PATTERNS = make_repeatable(OptionType("PATTERN", "Item", _parse_item))
GROUP = make_repeatable(OptionType("VALUE", "Item | None", _parse_group), keeps_duplicates=True)
ATTACHMENTS = make_repeatable(OptionType("'TARGET as NAME'", "str", parse_attachment))
TABLE = OptionType("TABLE", "Source", _parse_table)
TABLE_OR_FILE = OptionType("TABLE", "Source | AnyPath", _parse_table_or_file)
TABLES = OptionType("TABLE", "Source | AnyPath | Sequence[Source | AnyPath]", _parse_tables, tuple, is_repeatable=True)
