"""The decision table: the conditions that each layout requires. docs/generate.py prints it in docs/loading.md."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.plan import LayoutPlan

_NO_GROUPED_ROWS = "no id groups the rows as in the long layout"


def _require(description: str) -> Any:
    return field(doc=description)


@dataclass(frozen=True)
class Conditions:
    """The outcome of each condition of one layout, for one choice of columns."""

    title: ClassVar[str]

    def list_failures(self) -> list[str]:
        return [str(condition.doc) for condition in fields(self) if not getattr(self, condition.name)]


@dataclass(frozen=True)
class LongConditions(Conditions):
    title = "`long`"

    id_repeats: bool = _require("the id has a known name, or many values that each occur in a few rows")
    id_is_certain: bool = _require(
        "the id is named as a transaction, or is a code or timestamp whose equal values are adjacent; "
        "a day, a customer or a pair of columns is not enough"
    )
    id_is_finest: bool = _require("no other id has a known name or divides the rows more finely")
    id_does_not_restart: bool = _require("the id does not start again on another day or in another store")
    has_several_items: bool = _require("some transaction has more than one row")
    item_varies: bool = _require(
        "the item has a known name, or differs between the rows of a transaction and recurs in other transactions"
    )
    item_is_best: bool = _require("no other column is a better item: a name is better than its code or its category")
    rows_are_related: bool = _require(
        "the rows of an unnamed id share their date, are not independent records, and are not a file sorted by item"
    )
    item_is_atomic: bool = _require("if each id has one row, the item does not split into a list")


@dataclass(frozen=True)
class ListConditions(Conditions):
    title = "`long` or `basket`, with a list in a cell"

    cells_split: bool = _require("the cells are printed lists, or split at a separator, and are not dates")
    parts_recur: bool = _require("the parts recur in different cells and at different positions")
    is_only_list: bool = _require("the column has a known name, or the file is narrow and no named column is a list")
    uses_named_id: bool = _require("a column that is named as the transaction is the id")
    no_grouped_rows: bool = _require(_NO_GROUPED_ROWS)


@dataclass(frozen=True)
class BasketConditions(Conditions):
    title = "`basket`"

    has_several_items: bool = _require("there are several baskets, and one of them has more than one item")
    has_one_type: bool = _require("the cells have one type, and are not prices or 0/1 indicators")
    shares_values: bool = _require("under a header, the columns share their values or are named as item1, item2")
    is_left_aligned: bool = _require("under a header of other names, baskets differ in length and fill from the left")
    has_few_duplicates: bool = _require("if all baskets have one length, few of them repeat a value")
    cells_are_atomic: bool = _require("the cells do not split into lists")
    first_column_is_certain: bool = _require("the first column is clearly an id or clearly an item")
    no_grouped_rows: bool = _require(_NO_GROUPED_ROWS)

    @property
    def has_interchangeable_cells(self) -> bool:
        return self.has_several_items and self.has_one_type and self.shares_values and self.has_few_duplicates


@dataclass(frozen=True)
class OnehotConditions(Conditions):
    title = "`onehot`"

    has_header: bool = _require("a header names the items")
    has_indicators: bool = _require("several columns have only yes and no, or quantities that are often 0")
    is_mostly_indicators: bool = _require("they are most of the columns, or no other column could give items")
    knows_false_value: bool = _require("the value for no is a known one, such as 0, false or a blank")
    no_grouped_rows: bool = _require(_NO_GROUPED_ROWS)


@dataclass(frozen=True)
class TableConditions(Conditions):
    title = "`table`"

    has_header: bool = _require("a header names the columns")
    has_categories: bool = _require("at least two columns have a few recurring values, and are not dates or quantities")
    has_no_id: bool = _require("no column repeats like a transaction id")
    fits_no_other_layout: bool = _require("its columns are not lists, indicators or interchangeable items")
    has_no_missing_words: bool = _require("no cell is a word such as NA, which could be a value or a missing value")


DECISION_TABLE = (LongConditions, ListConditions, BasketConditions, OnehotConditions, TableConditions)


@dataclass(frozen=True)
class Reading[T: Conditions]:
    """One way to read a sample, and the outcomes of its layout's conditions."""

    profile: SampleProfile
    plan: LayoutPlan
    conditions: T

    @property
    def failure_count(self) -> int:
        return len(self.conditions.list_failures())
