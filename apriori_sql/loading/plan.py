"""The input of layout detection (`Sample`) and its output (`LayoutPlan`). Column indexes start at 0."""

from dataclasses import dataclass, field

MAX_COLUMNS = 20_000
# The value that disables --transaction, --item-separator or --padding.
NONE_OPTION = "none"
NAMED_SEPARATORS = frozendict(space=" ", newline="\n")

type Cells = list[str]


@dataclass
class Sample:
    """Sampled rows of a file as trimmed text, with the file's header, footer and delimiter."""

    rows: list[Cells]
    header: Cells | None = None
    # The column types, if the file format declares them.
    types: Cells = field(default_factory=list)
    delimiter: str = ""
    # The line number on which each row from the start of the file ends. A quoted cell can span lines.
    row_end_lines: list[int] = field(default_factory=list)
    skipped_lines: int = 0
    # The column index and text of the label in a final row of totals, such as (0, "Total").
    footer: tuple[int, str] | None = None
    # True if `rows` is the whole file.
    is_complete: bool = True
    notes: tuple[str, ...] = ()
    # The options that distinguish this sample from other samples of the same file, such as delimiter="tab".
    options: frozendict[str, object] = field(default_factory=frozendict)


@dataclass
class LayoutPlan:
    """One way to convert the rows of a file to transactions."""

    layout: str
    # The columns of the transaction id. If there are none, each row is a transaction with a generated id.
    key_indexes: list[int]
    item_indexes: list[int]
    # True if the items continue to the end of each row, whatever its length.
    is_open_ended: bool = False
    item_separator: str | None = None
    # True if items are written with a quantity, as in "2 x tea".
    has_quantities: bool = False
    # A cell value that is not an item. In the onehot layout, it is the file's word for false.
    padding: str | None = None
    # In the onehot layout, the file's word for true.
    true_value: str | None = None
    # In the onehot layout, further columns whose items are column=value.
    categorical_indexes: list[int] = field(default_factory=list)
    # The columns that are copied to the loaded table.
    passthrough_indexes: list[int] = field(default_factory=list)
    # The columns that have a value only in the first row of each transaction.
    fill_down_indexes: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def all_item_indexes(self) -> list[int]:
        return self.item_indexes + self.categorical_indexes

    @property
    def has_gap_before_items(self) -> bool:
        """True if a column that is not part of the key precedes the first item column."""
        return self.item_indexes[0] > len(self.key_indexes)
