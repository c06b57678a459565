"""Infer a SQL type for each text column from the types of its values, so that the cast changes no value."""

from dataclasses import dataclass, field
from enum import IntFlag, auto

from apriori_sql.db.quoting import quote_identifier
from apriori_sql.errors import AprioriError
from apriori_sql.loading.detection.columns import ColumnProfile
from apriori_sql.loading.errors import AmbiguousError
from apriori_sql.loading.patterns import MISSING_VALUES


class ValueType(IntFlag):
    """The flags that the macro `classify_cell` gives a cell. A column has the union of its cells' flags."""

    TEXT = auto()
    INTEGER = auto()
    DECIMAL = auto()  # 1.5
    DECIMAL_COMMA = auto()  # 1,5
    AMBIGUOUS_COMMA = auto()  # 1,500: a decimal comma or a thousands separator
    BOOLEAN = auto()
    TIME = auto()
    DATE = auto()  # 2024-04-03 or 3 Apr 2024
    DATE_WITH_TIME = auto()
    DAY_FIRST = auto()  # 13/04/2024
    MONTH_FIRST = auto()  # 04/13/2024
    AMBIGUOUS_ORDER = auto()  # 03/04/2024
    DAY_EQUALS_MONTH = auto()  # 04/04/2024
    # The separator of a date that starts with a numeric day and month.
    DASHES = auto()
    DOTS = auto()
    SLASHES = auto()
    UNTRIMMED = auto()
    MISSING_WORD = auto()


# How databases, R and pandas write a missing value, in lower case. Among integer items, these are no item.
MISSING_WORDS = tuple(dict.fromkeys(map(str.lower, MISSING_VALUES)))
_NO_TYPES = ValueType(0)
_DATE_SEPARATORS = ValueType.DASHES | ValueType.DOTS | ValueType.SLASHES
_SEPARATOR_CHARACTERS = {ValueType.DASHES: "-", ValueType.DOTS: ".", ValueType.SLASHES: "/"}
ORDER_DEPENDENT_DATES = ValueType.DAY_FIRST | ValueType.MONTH_FIRST | ValueType.AMBIGUOUS_ORDER
_DATES = (
    ValueType.DATE | ValueType.DATE_WITH_TIME | ValueType.DAY_EQUALS_MONTH | ORDER_DEPENDENT_DATES | _DATE_SEPARATORS
)
# The date order of a key whose dates all have one format, and are all valid as both dmy and mdy.
_UNDECIDED_ORDER = "undecided"


@dataclass(eq=False)
class Column:
    """A column with its `alias` in the long rows (key_N, passthrough_N or item) and its stored `name`."""

    alias: str
    name: str
    type: str = "VARCHAR"
    # True if `type` does not depend on `value_types`.
    has_known_type: bool = False
    needs_trimming: bool = False
    # The sampled column of each file that has it, by the file's display name.
    profiles: dict[str, ColumnProfile] = field(default_factory=dict)
    # Distinct cells of the long rows, from which the provisional type is inferred.
    sample_cells: set[str] = field(default_factory=set)
    # True if MISSING_WORDS among integers become NULL. `missing_words` has those that were found.
    drops_missing_words: bool = False
    missing_words: set[str] = field(default_factory=set)
    value_types: ValueType = _NO_TYPES
    # "dmy", "mdy" or "undecided" if the text is parsed as dates.
    date_order: str | None = None

    @property
    def profile(self) -> ColumnProfile | None:
        return next(iter(self.profiles.values()), None)

    @property
    def is_always_text(self) -> bool:
        """True if no further cell can change the column's SQL. The dates in a key are normalized even among text."""
        return ValueType.TEXT in self.value_types and not (self.is_key and self.value_types & _DATES)

    @property
    def quoted_name(self) -> str:
        return quote_identifier(self.name)

    @property
    def key_date_format(self) -> str:
        """The format of dates in a transaction id. An undecided order keeps the day and month as the file has them."""
        return "%m/%d/%Y" if self.date_order == _UNDECIDED_ORDER else "%Y-%m-%d"

    @property
    def is_key(self) -> bool:
        return self.alias.startswith("key")

    @property
    def has_timestamps(self) -> bool:
        """True if the sampled values are dates with a time of day, even if they are stored as text."""
        profile = self.profile
        return bool(profile and profile.is_date and profile.matches("has_time") and not profile.matches("time"))

    @property
    def has_decimal_comma(self) -> bool:
        return bool(self.value_types & ValueType.DECIMAL_COMMA)

    @property
    def likely_date_formats(self) -> list[str]:
        """The strptime formats to try first, which is many times faster than the macro `parse_timestamp`."""
        separator = _SEPARATOR_CHARACTERS.get(self.value_types & _DATE_SEPARATORS)
        if separator is None or self.value_types & ValueType.TEXT:
            return []
        date = separator.join(["%d", "%m", "%Y"] if self.date_order == "dmy" else ["%m", "%d", "%Y"])
        return [f"{date} %H:%M", f"{date} %H:%M:%S"] if self.value_types & ValueType.DATE_WITH_TIME else [date]

    def has_types(self, *names: str) -> bool:
        return all(ValueType[name] in self.value_types for name in names)

    def add_profile(self, display_name: str, profile: ColumnProfile) -> None:
        self.profiles.setdefault(display_name, profile)
        # The long rows have 7 where the sample of a floating-point id has 7.0.
        if profile.type not in ("DOUBLE", "FLOAT"):
            self.sample_cells |= set(profile.cells) - {""}

    def add_value_types(self, types: ValueType) -> None:
        if ValueType.MISSING_WORD in types and not self.drops_missing_words:
            types = types & ~ValueType.MISSING_WORD | ValueType.TEXT
        # An item is an integer or text.
        if self.alias == "item" and types not in ValueType.INTEGER | ValueType.MISSING_WORD | ValueType.UNTRIMMED:
            types |= ValueType.TEXT
        self.value_types |= types & ~ValueType.UNTRIMMED
        # The cells of a text column are not verified, so any of them may need trimming.
        self.needs_trimming |= bool(types & (ValueType.UNTRIMMED | ValueType.TEXT))

    def infer_id_type(self) -> None:
        self.type = "BIGINT" if self.value_types & ~ValueType.MISSING_WORD == ValueType.INTEGER else "VARCHAR"
        self.date_order = None

    def infer_key_type(self, option_order: str | None, stored_order: str | None, is_first_load: bool) -> None:
        """Set `type` and `date_order`. Dates in a key are normalized, so that two formats of a date give one id."""
        self.infer_id_type()
        types = self.value_types
        if not types & _DATES:
            return
        has_one_format = (types & _DATE_SEPARATORS).bit_count() == 1 and not types & ValueType.DATE
        if stored_order == _UNDECIDED_ORDER and not has_one_format:
            raise AprioriError(
                f"The table's dates in {self.name} do not show whether the day comes first, and this file has "
                "another date format. Load all the files again with --replace and --date-order."
            )
        self.date_order = stored_order or option_order or _infer_date_order(types)
        if self.date_order is not None:
            return
        if not (is_first_load and has_one_format and types & ORDER_DEPENDENT_DATES == ValueType.AMBIGUOUS_ORDER):
            raise AmbiguousError(
                f"{self.name} is part of the transaction id, and its dates do not show whether the day comes first.",
                [("03/04 is 3 April:", ["--date-order", "dmy"]), ("03/04 is 4 March:", ["--date-order", "mdy"])],
            )
        self.date_order = _UNDECIDED_ORDER

    def infer_value_type(self, date_order: str | None) -> None:
        """Set `type`, and `date_order` for dates, of a passthrough column. It stays VARCHAR unless all values fit."""
        self.infer_id_type()
        types = self.value_types
        decimals = ValueType.DECIMAL_COMMA | ValueType.AMBIGUOUS_COMMA if self.has_decimal_comma else ValueType.DECIMAL
        if types in (ValueType.BOOLEAN, ValueType.TIME, ValueType.DATE):
            self.type = str(types.name)
            self.date_order = "dmy" if types == ValueType.DATE else None
        elif types & ~ValueType.INTEGER and types in ValueType.INTEGER | decimals:
            self.type = "DOUBLE"
        elif types and types in _DATES and (order := date_order or _infer_date_order(types)):
            has_opposite_order = types & (ValueType.MONTH_FIRST if order == "dmy" else ValueType.DAY_FIRST)
            if not has_opposite_order:
                self.type = "TIMESTAMP" if types & ValueType.DATE_WITH_TIME else "DATE"
                self.date_order = order

    def widen_type(self, stored_type: str) -> None:
        """Set `type` to one that can represent both this column's values and those of `stored_type`."""
        types = {self.type, stored_type}
        is_all_null = not (self.has_known_type or self.value_types & ~ValueType.MISSING_WORD)
        if is_all_null or len(types) == 1:
            self.type = stored_type
        elif types <= {"TINYINT", "SMALLINT", "INTEGER", "BIGINT"}:
            self.type = "BIGINT"
        elif types == {"DATE", "TIMESTAMP"}:
            self.type = "TIMESTAMP"
        elif self.alias.startswith("passthrough") and types <= {"INTEGER", "BIGINT", "DOUBLE"}:
            self.type = "DOUBLE"
        else:
            self.type = "VARCHAR"


def _infer_date_order(types: ValueType) -> str | None:
    """Return "dmy" or "mdy", or None if the order is ambiguous. Return "dmy" if the order changes no date."""
    proven_orders = types & (ValueType.DAY_FIRST | ValueType.MONTH_FIRST)
    if proven_orders.bit_count() != 1:
        return None if types & ORDER_DEPENDENT_DATES else "dmy"
    # Dates with different separators may come from different systems: 13.04.2024 proves nothing about 03/04/2024.
    if (types & _DATE_SEPARATORS).bit_count() > 1 and types & ValueType.AMBIGUOUS_ORDER:
        return None
    return "dmy" if proven_orders == ValueType.DAY_FIRST else "mdy"
