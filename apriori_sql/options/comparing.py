"""The options of `compare`."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from apriori_sql.options import option_types
from apriori_sql.options.base import declare_option
from apriori_sql.options.mining import DEFAULT_MAX_ITEMSETS, DEFAULT_SUPPORT, SourceOptions


@dataclass(frozen=True, eq=False, repr=False)
class CompareOptions(SourceOptions):
    """All the arguments of `compare` except the database and the source."""

    target: str | None = declare_option(
        option_types.SQL, "Required. A SQL condition that selects the transactions to explain, such as 'status >= 500'."
    )
    weight: str | None = declare_option(
        option_types.COLUMN, "The column with the number of transactions that each one stands for. Default: 1."
    )
    exclude: tuple[str, ...] = declare_option(option_types.ITEMS, "An item to leave out.", ())
    min_support: Fraction = declare_option(
        option_types.SUPPORT, "The fraction of the target that must contain a contrast, such as 1%.", DEFAULT_SUPPORT
    )
    max_size: int = declare_option(option_types.COUNT, "The maximum number of items in a contrast.", 3)
    max_contrasts: int = declare_option(option_types.COUNT, "The maximum number of contrasts.", 20)
    max_itemsets: int = declare_option(
        option_types.COUNT, "Fail if the target has more than N frequent itemsets.", DEFAULT_MAX_ITEMSETS
    )
    name: str = declare_option(
        option_types.make_text_type("NAME"), "The prefix of the result table, optionally schema.prefix.", "comparison"
    )

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield from super().list_conflicts()
        yield not self.target, 'Give --target, a SQL condition such as "status >= 500".'
