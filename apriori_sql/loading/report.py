"""The report of how files were parsed and what was loaded."""

from dataclasses import dataclass, field

from apriori_sql.db.session import Session
from apriori_sql.formatting import format_count
from apriori_sql.loading.sources import ParsedFile


@dataclass
class LoadReport:
    """The result of `load`. Its string form is the text that the command line prints."""

    files: str
    layout: str
    # One line for each file that was parsed or skipped, and one for an append.
    readings: list[str]
    notes: list[str]
    table: str = ""
    rows: int = 0
    transactions: int = 0
    distinct_items: int = 0
    first_baskets: list[tuple[str, list[str]]] = field(default_factory=list)

    def __str__(self) -> str:
        counts = (
            f"{format_count(self.transactions, 'transaction')} and {format_count(self.distinct_items, 'distinct item')}"
        )
        baskets = [f"  {transaction_id}: {format_names(items)}" for transaction_id, items in self.first_baskets]
        return "\n".join(
            [*self.readings, f"{self.table or 'That'} has {counts}. The first baskets:", *baskets, *self.notes]
        )


def format_names(names: list[str], max_count: int = 8) -> str:
    text = ", ".join(repr(name) if "," in name or "\n" in name else name for name in names[:max_count]) or "(empty)"
    return text + (f" and {len(names) - max_count:,} more" if len(names) > max_count else "")


def fetch_first_baskets(db: Session, rows: object) -> list[tuple[str, list[str]]]:
    return [(transaction_id, items) for transaction_id, items in db.fetch_all("loading/first_baskets", rows=rows)]


def describe_columns(parsed_file: ParsedFile) -> str:
    """Return a line such as "Transaction: store + receipt. Items: product."."""
    plan, names = parsed_file.plan, parsed_file.profile.names
    key = " + ".join(names[index] for index in plan.key_indexes) or "each row"
    if not plan.is_open_ended:
        items = format_names([names[index] for index in plan.all_item_indexes], 6)
    elif plan.has_gap_before_items:
        items = f"its cells from {names[plan.item_indexes[0]]} on"
    else:
        items = "every other cell" if plan.key_indexes else "its cells"
    separator = f", split as {plan.item_separator!r}" if plan.item_separator else ""
    return f"Transaction: {key}. Items: {items}{separator}."


def describe_file(parsed_file: ParsedFile) -> str:
    file_format = parsed_file.format_name + ("" if parsed_file.profile.sample.header else ", no header")
    return (
        f"Read {parsed_file.display_name} ({file_format}) in the {parsed_file.plan.layout} layout. "
        f"{describe_columns(parsed_file)}"
    )
