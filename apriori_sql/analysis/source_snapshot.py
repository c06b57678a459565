"""A run's source, read again for `explain` and `evidence`."""

from collections.abc import Mapping, Sequence
from typing import Any

from apriori_sql.analysis.run_sources import read_run_source
from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import SqlRelation
from apriori_sql.db.values import cast_from_text, make_comparable
from apriori_sql.errors import UsageError
from apriori_sql.store.stored_run import StoredRun
from apriori_sql.transactions import item_lookup


class SourceSnapshot:
    """Resolves the items and groups that a user names, and counts their itemsets in the run's source.

    Items are passed as text. An itemset to count is a list of `item_id` values.
    """

    def __init__(self, run: StoredRun, tuning: Tuning, source: Any, with_ids: bool = False) -> None:
        self.run, self.db = run, run.db
        self.transactions = read_run_source(run, tuning, source, with_ids)
        self._labels = self.db.render_subquery("transactions/item_lookup/labels", known_items=self.transactions.items)

    def resolve_items(self, texts_by_option: Mapping[str, Sequence[str]]) -> list[list[str]]:
        """Return, for each option, the distinct items that its values name. No item may be in two options."""
        source_items, ignores_case = self.transactions.items, self.run.record.is_case_merged
        matches = item_lookup.match_items(self.db, source_items, texts_by_option, ignores_case=ignores_case)
        item_lookup.require_matches(self.db, source_items, matches)
        item_lookup.reject_shared_labels(matches, texts_by_option)
        item_lists = [
            list(dict.fromkeys(matches[option, text][0] for text in texts)) for option, texts in texts_by_option.items()
        ]
        all_items = [item for items in item_lists for item in items]
        for item in all_items:
            if all_items.count(item) > 1:
                raise UsageError(f"{item!r} is on both sides of the rule. Remove it from --antecedent or --consequent.")
        return item_lists

    def select_groups(self, group_condition: str) -> SqlRelation:
        """Return the source's groups whose row in NAME_groups meets the SQL condition `group_condition`."""
        run, source_groups = self.run, self.transactions.groups
        group_table = run.get_table("groups")
        if group_condition == "true":
            return source_groups
        source_types, stored_types = self.db.get_column_types(source_groups), self.db.get_column_types(group_table)
        columns = zip(self.transactions.rows.group_columns, run.by, run.record.by, strict=True)
        comparisons = [
            make_comparable(
                f"source_groups.{working_column}",
                source_types[working_column],
                f"stored_groups.{quoted_name}",
                stored_types[name],
                f"--by {name}",
            )
            for working_column, quoted_name, name in columns
        ]
        return self.db.create_table(
            "analysis/source_snapshot/selected_groups",
            source_groups=source_groups,
            group_table=group_table,
            group_condition=group_condition,
            comparisons=comparisons,
        )

    def query_items(self, groups: SqlRelation, item_texts: Sequence[str] | None = None) -> SqlRelation:
        """Return a query for the items of `groups`: those in `item_texts`, or all if it is None."""
        return self.db.render_subquery(
            "analysis/source_snapshot/labelled_items",
            items=self.transactions.items,
            labels=self._labels,
            groups=groups,
            item_texts=item_texts,
        )

    def create_counter(self, items: SqlRelation) -> SupportCounter:
        """Return a counter for the itemsets of `items`, frequent or not."""
        return self.transactions.create_counter(self.transactions.rank_items(items))

    def cast_to_stored_items(self, text_list_sql: str) -> str:
        """Return SQL that converts a list of item texts to the stored form: the run's item type, sorted."""
        item_type = self.db.get_column_types(self.run.get_table("items"))["item"]
        return f"list_sort(list_transform({text_list_sql}, lambda item_text: {cast_from_text('item_text', item_type)}))"
