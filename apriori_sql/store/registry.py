"""The registry of a run's tables and views: which command creates each, and what its comments say."""

from enum import Enum, auto
from typing import NamedTuple

from apriori_sql.options.mining import MineOptions
from apriori_sql.store import measures

# The newest format. A run is stored in it only if it needs it, so that earlier releases can read the other runs.
FORMAT_VERSION = 3
RUNS_TABLE = "apriori_runs"
RUNS_OWNER = "every run"
# The suffix of the table that stores the rows of `mine --file`.
LOADED_SUFFIX = "transactions"
# The length of a list in NAME_related.
MAX_RELATED_RANK = 50


class Creator(Enum):
    """What creates a result table, which also determines when it is replaced."""

    # Every run creates these, as a table or as a view.
    MINE = auto()
    MINE_AS_VIEW = auto()
    # A run creates it only with --taxonomy or with --related, and otherwise drops an earlier run's.
    TAXONOMY = auto()
    RELATED = auto()
    # A run creates it only with --file, and otherwise leaves it, since it may be that run's source.
    FILE = auto()
    # Only `compare` creates it.
    COMPARE = auto()
    # A later command creates it from the run's results, so a new run drops it.
    ANALYSIS = auto()


class ResultTable(NamedTuple):
    """The table NAME_suffix. `comment` and `columns` are stored in the catalog as its comments."""

    comment: str
    columns: dict[str, str]
    creator: Creator = Creator.MINE
    has_group_columns: bool = True
    first_format_version: int = 1
    # For an option of `mine`, the columns that it adds after `columns`.
    optional_columns: frozendict[str, dict[str, str]] = frozendict()

    def get_columns(self, options: MineOptions | None) -> dict[str, str]:
        """Return the comment of each column that the table has in a run with `options`."""
        added_columns = (columns for name, columns in self.optional_columns.items() if getattr(options, name, None))
        return self.columns | {name: comment for columns in added_columns for name, comment in columns.items()}


_SUPPORT = {
    "support_count": "The number of transactions that contain all the items.",
    "support": "support_count as a fraction of all transactions.",
}
_RULE = {
    "antecedent": "The items of the rule's left-hand side, sorted.",
    "consequent": "The items of the rule's right-hand side, sorted.",
    **_SUPPORT,
    "antecedent_count": "The number of transactions that contain the antecedent.",
    "consequent_count": "The number of transactions that contain the consequent.",
    "confidence": "support_count / antecedent_count.",
    "lift": "Confidence divided by the support of the consequent.",
}
_CUSTOMERS = {
    "customer_count": "The number of distinct known customers of the transactions that contain all the items.",
    "top_customer_share": "The largest share of those transactions that one customer has.",
}
_VALUE = {"value": "The sum of --value over the items' rows, in the transactions that contain all the items."}
_RULE_ID = {"rule_id": "The rule's number in this run, from 1."}

TABLES = {
    "itemsets": ResultTable(
        "The frequent itemsets.", {"items": "The items, sorted.", "size": "The number of items.", **_SUPPORT}
    ),
    "rules": ResultTable("The association rules.", _RULE),
    "pairs": ResultTable(
        "Each frequent pair, with its observed and expected counts.",
        {
            "item_a": "The item that sorts first.",
            "item_b": "The item that sorts second.",
            "label_a": "The label of item_a.",
            "label_b": "The label of item_b.",
            **_SUPPORT,
            "lift": "support_count divided by the count expected if the items were independent.",
            "expected_count": "The larger of the counts expected under the basket-size model and under independence.",
            "adjusted_lift": "support_count / expected_count.",
            "strength": "The likelihood-ratio (G) statistic; negative if support_count is below expected_count.",
            "is_link": "Whether adjusted_lift is at least 1.2, strength is statistically significant and, with "
            "--customer, top_customer_share is below 0.25.",
        },
        first_format_version=2,
        optional_columns=frozendict(
            customer=_CUSTOMERS, value=_VALUE | {"excess_value": "value * (1 - expected_count / support_count)."}
        ),
    ),
    "bundles": ResultTable(
        "The strongest itemsets in which every pair is a link, without near-duplicates: up to --max-bundles per group.",
        {
            "rank": "1 for the strongest of its group.",
            "items": "The items, sorted.",
            "labels": "The labels of the items, in the same order.",
            "size": "The number of items.",
            **_SUPPORT,
            "strength": "The sum of its pairs' strengths.",
            "adjusted_lift": "The lowest of its pairs' adjusted lifts.",
        },
        first_format_version=2,
        optional_columns=frozendict(customer=_CUSTOMERS, value=_VALUE),
    ),
    "related": ResultTable(
        f"Up to {MAX_RELATED_RANK} related items for each item, best first.",
        {
            "item": "The item that the list is for.",
            "label": "The label of item.",
            "rank": "1 for the best related item.",
            "related_item": "An item that is in at least two transactions with item.",
            "related_label": "The label of related_item.",
            "pair_count": "The number of transactions that contain both items.",
            "support": "pair_count as a fraction of all transactions.",
            "confidence": "pair_count as a fraction of the transactions that contain item.",
            "lift": "Confidence divided by the support of related_item.",
            "score": "The weighted score that orders the list. Add it up over the items of a basket.",
        },
        Creator.RELATED,
        first_format_version=3,
    ),
    "measures": ResultTable(
        "The rules with every measure.", _RULE_ID | _RULE | dict(measures.DESCRIPTIONS), Creator.MINE_AS_VIEW
    ),
    "rule_items": ResultTable(
        "A row for each item of each rule.",
        {**_RULE_ID, "side": "antecedent or consequent.", "item": "One item on that side."},
        Creator.MINE_AS_VIEW,
    ),
    "readable": ResultTable(
        "The rules as text, for tools that cannot read lists.",
        {
            "rule_key": "A key that is stable across runs: the md5 of the JSON of its group and sides.",
            "antecedent": "The labels of the antecedent's items.",
            "consequent": "The labels of the consequent's items.",
            "size": "The number of items.",
            **{name: _RULE[name] for name in (*_SUPPORT, "confidence", "lift")},
        },
        Creator.MINE_AS_VIEW,
        first_format_version=2,
    ),
    "items": ResultTable(
        "The frequent items.",
        {"item": "The item.", "label": "Its most frequent label or, without one, the item as text.", **_SUPPORT},
    ),
    "groups": ResultTable(
        "A row for each group, or one for all the data.",
        {
            "transactions": "The number of transactions in the group.",
            "min_count": "The minimum support count.",
            "itemsets": "The number of itemsets stored.",
            "rules": "The number of rules stored.",
        },
    ),
    "levels": ResultTable(
        "Search statistics for each itemset size.",
        {
            "level": "The itemset size.",
            "candidates": "The number of candidates whose support was counted.",
            "frequent": "The number of itemsets stored, including those implied by perfect extensions.",
            "seconds": "The time that the level took.",
            "method": "How the level was counted.",
        },
        has_group_columns=False,
    ),
    "ancestors": ResultTable(
        "The taxonomy that the run used.",
        {
            "member": "An item or a category.",
            "ancestor": "A category above it.",
            "is_item": "Whether the member is an item.",
        },
        Creator.TAXONOMY,
        has_group_columns=False,
    ),
    "recommendations": ResultTable(
        "The recommendations for each basket.",
        {
            "transaction_id": "The basket.",
            "rank": "1 for the best recommendation.",
            "item": "The recommended item.",
            "confidence": "The confidence of the best rule or pair for the item, or a popular item's support.",
            "lift": "That rule's or pair's lift; 1 for a popular item.",
            "support": "The support of that rule, pair or item.",
            "antecedent": "The items of the basket that led to the recommendation.",
            "reason": "rule, pair, related or popular.",
        },
        Creator.ANALYSIS,
    ),
    "evaluation": ResultTable(
        "The rules, counted again on other transactions.",
        {
            **_RULE_ID,
            **_RULE,
            **{f"new_{name}": f"{name} in the other transactions." for name in list(_RULE)[2:]},
            "new_transactions": "The number of other transactions.",
            "held": "Whether the rule meets the run's support, confidence and lift thresholds in the new data.",
            "change_p_value": "Fisher's two-sided p-value for the change in confidence.",
        },
        Creator.ANALYSIS,
    ),
    "contrasts": ResultTable(
        "The itemsets that distinguish the target from the other transactions.",
        {
            "rank": "The order of selection, from 1.",
            "items": "The items, sorted.",
            "labels": "The labels of the items, in the same order.",
            "size": "The number of items.",
            "target_count": "The total weight of the target's transactions that contain all the items.",
            "other_count": "The total weight of the other transactions that contain all the items.",
            "target_share": "target_count as a fraction of the target.",
            "other_share": "other_count as a fraction of the other transactions.",
            "ratio": "target_share / other_share.",
            "strength": "The likelihood-ratio (G) statistic, among the transactions that no earlier contrast covers.",
            "cumulative_coverage": "The fraction of the target that contains this or an earlier contrast.",
        },
        Creator.COMPARE,
        has_group_columns=False,
        first_format_version=3,
    ),
    # The loader writes this table's comments.
    LOADED_SUFFIX: ResultTable("", {}, Creator.FILE, has_group_columns=False),
}

RUNS = ResultTable(
    "A row for each run of apriori-sql.",
    {
        "name": "The prefix of the run's tables.",
        "source": "What was mined.",
        "options": "The options that were given.",
        "transactions": "N, the number of transactions.",
        "distinct_items": "The number of distinct items, frequent or not.",
        "itemsets": "The number of itemsets stored.",
        "rules": "The number of rules stored.",
        "seconds": "The time that the run took.",
        "finished_at": "When it ended, in UTC.",
        "notes": "The run's notices about its data.",
        "origin": "The source's location, and a fingerprint to detect changes to it.",
        "format_version": "The version of the layout of the run's tables.",
    },
)


def list_run_tables(options: MineOptions) -> dict[str, ResultTable]:
    """Return the tables that a run with `options` may have, by suffix."""
    absent_creators = [Creator.COMPARE] if options.related else [Creator.COMPARE, Creator.RELATED]
    return {suffix: table for suffix, table in TABLES.items() if table.creator not in absent_creators}


def list_reserved_columns(options: MineOptions) -> set[str]:
    """Return the names that a --by column cannot have, because it comes first in result tables that use them."""
    grouped_tables = (table for table in list_run_tables(options).values() if table.has_group_columns)
    return {
        *(column for table in grouped_tables for column in table.get_columns(options)),
        *measures.WORKING_COLUMNS,
        *("rowid", "new_value", "verdict"),
    }


def choose_format_version(options: MineOptions) -> int:
    return FORMAT_VERSION if options.customer or options.value or options.related else 2


def list_suffixes(*creators: Creator) -> list[str]:
    """Return the suffixes of the tables that one of `creators` creates."""
    return [suffix for suffix, table in TABLES.items() if table.creator in creators]
