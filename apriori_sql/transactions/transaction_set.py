"""One snapshot of a source's transactions, as baskets of integer item ids. Every command reads its source into one."""

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.transactions.baskets import build_baskets, check_attributes
from apriori_sql.transactions.item_counts import summarize_item_counts
from apriori_sql.transactions.item_dictionary import RunEncoding, build_item_dictionary
from apriori_sql.transactions.rows import TransactionRows
from apriori_sql.transactions.statistics import compute_statistics
from apriori_sql.transactions.taxonomy import Taxonomy


class TransactionSet:
    """Reads `rows` twice: to count their items, and to build their baskets. Do that inside one DuckDB transaction.

    `ancestors` is the user's taxonomy, or a stored run's NAME_ancestors. With `encoding`, items and groups get the ids
    that a stored run gives them, and the baskets leave out the items that it lacks. With `with_ids`, each basket keeps
    its transaction id and its group's values.
    """

    def __init__(
        self,
        db: Session,
        tuning: Tuning,
        rows: TransactionRows,
        ancestors: Taxonomy | SqlRelation | None = None,
        *,
        encoding: RunEncoding | None = None,
        with_ids: bool = False,
    ) -> None:
        self.db, self.tuning, self.rows = db, tuning, rows
        self._has_run_ids = encoding is not None
        counts, checksum_method = self._count_items()
        if isinstance(ancestors, Taxonomy):
            ancestors = ancestors.build_ancestors(db, counts, rows.is_case_merged)
        self.ancestors = ancestors
        self.item_counts = summarize_item_counts(db, rows, counts, ancestors, checksum_method)
        self.item_dictionary = build_item_dictionary(db, rows, counts, ancestors, encoding)
        self.baskets = self.build_baskets(rows, with_ids)
        self.attribute_notes = check_attributes(db, rows, self.baskets)
        self.statistics = compute_statistics(db, rows, counts, self.item_dictionary, *self._count_length_buckets())

    @property
    def groups(self) -> SqlRelation:
        """One row per group: `grp`, its values and its number of `transactions`."""
        return self.statistics.groups

    @property
    def items(self) -> SqlRelation:
        """One row per item that occurs in a group: `item_id`, `grp`, `item`, `label`, `category` and `support`."""
        return self.statistics.items

    @property
    def by(self) -> list[str]:
        """The source's group columns, quoted."""
        return [quote_identifier(column) for column in self.rows.mapping.by]

    def rank_items(self, items: SqlRelation | None = None) -> SqlRelation:
        """Return `items`, or all items, with the columns of `ranked_items.sql`. Each item's code is its id."""
        return self.db.create_table("transactions/ranked_items", items=items or self.items, groups=self.groups)

    def create_counter(self, ranked_items: SqlRelation, tuning: Tuning | None = None) -> SupportCounter:
        """Return a counter for itemsets of the items from `rank_items` or `apriori/frequent_items.sql`."""
        return SupportCounter(self.db, tuning or self.tuning, ranked_items, self.baskets)

    def build_baskets(self, rows: TransactionRows, with_ids: bool) -> SqlRelation:
        """Return the baskets of `rows`, which are this set's rows or some of them."""
        return build_baskets(
            self.db, self.tuning, rows, self.item_dictionary, self.item_counts, bool(self.ancestors), with_ids
        )

    def select_long_baskets(self) -> SqlRelation:
        """Return (grp, long_transaction_id, item_ids) of the baskets that exceed `rows.max_anonymous_size`."""
        return SqlRelation(f"(select * from {self.baskets} where long_transaction_id is not null)")

    def _count_items(self) -> tuple[SqlRelation, str]:
        """Return the table of `transactions/item_counts.sql`, and the name of its checksum method."""
        # Version 0.2 hashed the row number of a list in place of its id, so its checksums are not comparable.
        has_lists_with_ids = self.rows.has_lists and self.rows.mapping.transaction
        checksum_method = self.db.duckdb_version + (", lists by id" if has_lists_with_ids else "")
        counts = self.db.render_subquery("transactions/item_counts", rows=self.rows)
        return self.db.copy_to_table("item_counts", counts, self.rows.error_context), checksum_method

    def _count_length_buckets(self) -> tuple[SqlRelation, SqlRelation]:
        """Return the sizes of each group's length buckets, and each item's support in each bucket."""
        buckets = self.db.render_subquery("transactions/length_buckets", baskets=self.baskets)
        id_count = None if self._has_run_ids else self.item_dictionary.row_count + 1
        return buckets, self.db.create_table(
            "transactions/item_bucket_supports", baskets=self.baskets, id_count=id_count
        )
