"""Resolve the options that name items into constraints: which side of a rule may or must contain each item."""

from collections.abc import Mapping
from dataclasses import dataclass

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import UsageError
from apriori_sql.options.base import format_flag
from apriori_sql.options.mining import ALLOWED_OPTIONS, ITEM_OPTIONS, REQUIRED_OPTIONS, MineOptions
from apriori_sql.transactions import item_lookup
from apriori_sql.transactions.transaction_set import TransactionSet


@dataclass(frozen=True)
class ItemConstraints:
    """`items_by_option` maps each item option that is set to the items that it matches, as text."""

    items_by_option: Mapping[str, list[str]]

    @classmethod
    def resolve(
        cls, db: Session, known_items: object, options: MineOptions, ignores_case: bool, must_match: bool = False
    ) -> ItemConstraints:
        """Match the options' texts to `known_items`. With `must_match`, reject unmatched or ambiguous texts."""
        texts_by_option = {option: texts for option in ITEM_OPTIONS if (texts := getattr(options, option))}
        matches = item_lookup.match_items(
            db, known_items, texts_by_option, wildcards=ALLOWED_OPTIONS, ignores_case=ignores_case
        )
        if must_match:
            item_lookup.require_matches(db, known_items, matches)
            item_lookup.reject_shared_labels(matches, REQUIRED_OPTIONS)
        items_by_option = {
            option: [item for text in texts for item in matches[option, text]]
            for option, texts in texts_by_option.items()
        }
        return cls(items_by_option)

    def get_items(self, *options: str) -> list[str]:
        return [item for option in options for item in self.items_by_option.get(option, ())]

    def annotate_items(self, db: Session, items: object) -> SqlRelation:
        """Return a query for the rows of `items` with `in_antecedent`, `in_consequent` and `is_required`."""
        return db.render_subquery("transactions/item_lookup/constraint_flags", items=items, constraints=self)

    def check_required(self, db: Session, transactions: TransactionSet) -> None:
        """Raise UsageError if the options require items that no rule can contain."""
        required_items = self.get_items(*REQUIRED_OPTIONS)
        for required_option, allowed_option in zip(REQUIRED_OPTIONS, ALLOWED_OPTIONS, strict=True):
            flag = format_flag(required_option)
            for item in self.get_items(required_option):
                if required_items.count(item) > 1:
                    raise UsageError(f"{item!r} is required twice, and a rule contains an item once. Name it once.")
                if item in self.get_items("exclude"):
                    raise UsageError(f"{flag} requires {item!r}, which --exclude removes. Leave out one of them.")
                if allowed_option in self.items_by_option and item not in self.get_items(allowed_option):
                    raise UsageError(
                        f"{flag} requires {item!r}, which {format_flag(allowed_option)} does not allow. Add it there."
                    )
        if len(required_items) > 1 and (conflicts := find_conflicts(db, transactions, required_items)):
            _, reason = conflicts[0]
            raise UsageError(f"No itemset contains both required items: {reason}. Require only one.")


def find_conflicts(db: Session, transactions: TransactionSet, items: list[str]) -> list[tuple[str, str]]:
    """Return (option, reason) for each pair of `items` that --across or --taxonomy forbids in one itemset."""
    rows = db.fetch_all(
        "transactions/item_lookup/conflicts",
        items=transactions.items,
        ancestors=transactions.ancestors,
        item_texts=items,
    )
    return [
        (
            option,
            f"{other_item} is an ancestor of {item}"
            if category is None
            else f"{item} and {other_item} are both {category}",
        )
        for option, item, other_item, category in rows
    ]
