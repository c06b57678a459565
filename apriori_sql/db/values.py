"""Defines which transaction ids are valid, and how values of different SQL types are compared."""

import re

from apriori_sql.errors import AprioriError

# The characters that `load` strips from cells. An id made only of these is blank.
BLANK_CHARACTERS = " \t\xa0\u3000"

_TYPE_FAMILY_PATTERNS = frozendict(
    nested=r".*\]|(STRUCT|MAP|UNION)\(.*",
    number=r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|BIGNUM|DECIMAL.*|FLOAT|DOUBLE|BOOLEAN",
    moment=r"DATE|TIMESTAMP.*",
    text=r"VARCHAR.*|ENUM\(.*",
)


def get_type_family(sql_type: str) -> str:
    """Return "nested", "number", "temporal" (a date or timestamp) or "text", or else `sql_type` itself."""
    return next(
        (name for name, pattern in _TYPE_FAMILY_PATTERNS.items() if re.fullmatch(pattern, sql_type, re.DOTALL)),
        sql_type,
    )


def cast_from_text(text: str, sql_type: str) -> str:
    """Return SQL that casts the expression `text` to `sql_type`, giving NULL if that fails or loses precision.

    A plain cast would round '1.5' to the integer 2.
    """
    value = f"try_cast({text} as {sql_type})"
    precise_type = {"number": "double", "temporal": "timestamp"}.get(get_type_family(sql_type))
    if not precise_type or sql_type in ("BOOLEAN", "FLOAT", "DOUBLE") or "TIMESTAMP" in sql_type:
        return value
    return f"case when {value}::{precise_type} = try_cast({text} as {precise_type}) then {value} end"


def make_comparable(left: str, left_type: str, right: str, right_type: str, subject: str) -> tuple[str, str]:
    """Return `left` and `right` as SQL that `=` can compare, casting a text operand to the other's type.

    Text that cannot be cast becomes NULL. Other type mismatches raise an AprioriError that starts with `subject`.
    """
    families = get_type_family(left_type), get_type_family(right_type)
    if families[0] == families[1]:
        return left, right
    if families[0] == "text":
        return cast_from_text(f"{left}::varchar", right_type), right
    if families[1] == "text":
        return left, cast_from_text(f"{right}::varchar", left_type)
    raise AprioriError(
        f"{subject} cannot be compared: one is {left_type} and the other {right_type}. Cast one in a view."
    )


def replace_blank_with_null(column: str, sql_type: str) -> str:
    """Return SQL for `column`, with NULL in place of blank text and NaN."""
    if sql_type in ("FLOAT", "DOUBLE"):
        return f"case when not isnan({column}) then {column} end"
    if get_type_family(sql_type) != "text":
        return column
    blanks = " || ".join(f"chr({ord(character)})" for character in BLANK_CHARACTERS)
    # The range test is much faster than trim(), and passes nearly every id.
    return (
        f"case when {column}::varchar between '!' and '~' or trim({column}::varchar, {blanks}) != '' then {column} end"
    )
