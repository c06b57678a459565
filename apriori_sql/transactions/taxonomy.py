"""`--taxonomy`: read the user's table or file, and match its first column to the source's items."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apriori_sql.db.catalog import Catalog
from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.values import get_type_family, make_comparable
from apriori_sql.errors import AprioriError
from apriori_sql.transactions.joins import is_data_file
from apriori_sql.transactions.sources import Source, resolve_source
from apriori_sql.transactions.spellings import respell_items
lazy from apriori_sql.loading.relations import read_table


@dataclass(frozen=True)
class Taxonomy:
    """A table with an item in its first column, and then a column for each level of ancestors."""

    source: Source
    column_types: dict[str, str]

    def build_ancestors(self, db: Session, item_counts: SqlRelation, is_case_merged: bool) -> SqlRelation:
        """Return the table of `transactions/ancestors.sql`, with each member spelled as the source spells that item."""
        (key, key_type), *levels = self.column_types.items()
        rows = db.copy_to_table("taxonomy", self.source.table, "Cannot read --taxonomy")
        item_type = db.get_column_types(item_counts)["item"]
        if is_case_merged and get_type_family(key_type) == "text":
            rows = respell_items(db, rows, quote_identifier(key), item_counts, is_key=True)
        subject = "The items and the first column of --taxonomy"
        comparison = make_comparable("items.item", item_type, quote_identifier("taxonomy", key), key_type, subject)
        inputs = {"key": key, "levels": [name for name, _ in levels], "comparison": comparison}
        return db.create_table("transactions/ancestors", taxonomy=rows, items=item_counts, **inputs)


def read_taxonomy(catalog: Catalog, argument: Any) -> Taxonomy:
    """Return the taxonomy in `argument`: a table's name, a data file's path, a relation or a data frame."""
    if is_data_file(argument):
        source = Source(read_table(catalog.db, Path(argument)), "file", Path(argument).name)
    else:
        source = resolve_source(catalog, argument)
    column_types = source.get_column_types(catalog.db)
    if len(column_types) < 2 or source.source_type == "baskets":
        raise AprioriError("--taxonomy needs a table with the item in its first column, then a column for each level.")
    return Taxonomy(source, column_types)


def note_unclassified_items(db: Session, item_dictionary: SqlRelation, ancestors: SqlRelation) -> list[str]:
    """Return a note with the number of items that the taxonomy lacks, or no note if it has them all."""
    unclassified_count, classified_count = db.fetch_one(
        "transactions/unclassified_items", item_dictionary=item_dictionary, ancestors=ancestors
    )
    advice = "" if classified_count else " Check that its first column contains the items."
    item_count = unclassified_count + classified_count
    note = f"{unclassified_count:,} of {item_count:,} items are not in the taxonomy, and have no ancestors.{advice}"
    return [note] if unclassified_count else []
