"""The options of `mine`."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from pathlib import Path
from typing import Any

from apriori_sql.options import option_types
from apriori_sql.options.base import DEFAULT_NAME, AttachOptions, ResourceOptions, declare_option, format_flag
from apriori_sql.options.loading import LayoutOptions, ReadOptions

DEFAULT_SUPPORT = Fraction(1, 100)
DEFAULT_MAX_ITEMSETS = 10_000_000
DEFAULT_MAX_RULES = 50_000_000

REQUIRED_OPTIONS = ("antecedent_has", "consequent_has")
ALLOWED_OPTIONS = ("antecedent_from", "consequent_from")
ITEM_OPTIONS = ("exclude", *REQUIRED_OPTIONS, *ALLOWED_OPTIONS)

_PATHS = option_types.make_repeatable(
    option_types.OptionType("PATH", "AnyPath", option_types.FILE.parse), keeps_duplicates=True
)


@dataclass(frozen=True, eq=False, repr=False)
class SourceOptions(AttachOptions, ResourceOptions, ReadOptions):
    """How `mine` and `compare` read their source."""

    file: tuple[Path, ...] = declare_option(_PATHS, "Load and mine this file.", ())
    query: str | None = declare_option(option_types.SQL, "Mine the rows of this query.")
    join: tuple[Any, ...] = declare_option(
        option_types.TABLES,
        "A table, view or file to join to the source, on their one shared column or as 'TABLE on KEY'.",
        (),
    )
    label: str | None = declare_option(
        option_types.COLUMN, "The column with the items' display names. Each item gets its most frequent value."
    )
    where: str | None = declare_option(option_types.SQL, "A SQL condition that selects the source rows.")

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield from super().list_conflicts()
        layout_names = {field.name for field in fields(LayoutOptions)}
        file_only_names = {field.name for field in fields(ReadOptions)} - layout_names
        for name in sorted(file_only_names):
            yield (
                not self.file and name in self.get_non_defaults(),
                f"{format_flag(name)} says how to read --file. Values in a table are mined as they are.",
            )
        yield self.column and not (self.file or self.layout), "--column needs --layout onehot, table or basket."


@dataclass(frozen=True, eq=False, repr=False)
class MineOptions(SourceOptions):
    """All the arguments of `mine` except the database and the source."""

    by: tuple[str, ...] = declare_option(
        option_types.COLUMNS, "Group the transactions by this column, and mine each group separately.", ()
    )
    across: str | None = declare_option(
        option_types.COLUMN,
        "A category column. Mine only cross-category itemsets, in which no two items share a category.",
    )
    taxonomy: Any = declare_option(
        option_types.TABLE_OR_FILE,
        "A table or file whose columns are the item and then its ancestors, nearest first. Gives multi-level rules.",
    )
    customer: str | None = declare_option(
        option_types.COLUMN,
        "The column with a transaction's customer. Pairs and bundles get customer counts, and a pair that depends on "
        "one customer is no link.",
    )
    value: str | None = declare_option(
        option_types.SQL,
        "A SQL expression for a row's value, such as 'Quantity * UnitPrice'. Pairs and bundles get its sum.",
    )
    related: bool = declare_option(
        option_types.FLAG,
        "Also store NAME_related: a 'frequently bought together' list for every item, whatever its support.",
        False,
    )
    name: str = declare_option(
        option_types.make_text_type("NAME"), "The prefix of the result tables, optionally schema.prefix.", DEFAULT_NAME
    )
    min_support: Fraction | None = declare_option(
        option_types.SUPPORT,
        "The minimum support: the fraction of transactions that must contain an itemset, such as 0.01 or 1%. "
        "Default: 1%, lowered automatically if that gives almost no results.",
    )
    min_count: int | None = declare_option(
        option_types.COUNT, "The minimum support count: the number of transactions that must contain an itemset."
    )
    top: int | None = declare_option(
        option_types.COUNT,
        "Top-k mining, instead of --min-support: use the highest support count that gives at least N rules, "
        "but not less than --min-count.",
    )
    min_confidence: Fraction = declare_option(
        option_types.CONFIDENCE, "The minimum confidence of a rule, such as 0.5 or 50%.", Fraction(1, 2)
    )
    min_lift: Fraction | None = declare_option(option_types.LIFT, "The minimum lift of a rule.")
    max_size: int | None = declare_option(option_types.COUNT, "The maximum number of items in an itemset.")
    max_consequent: int | None = declare_option(option_types.COUNT, "The maximum number of items in a consequent.")
    rules: bool = declare_option(option_types.FLAG, "Generate rules (the default), or mine only itemsets.", True)
    keep: str = declare_option(
        option_types.make_choice_type("all", "closed", "maximal", "generators"),
        "The itemsets to store and to generate rules from: all frequent ones, or a condensed representation.",
        "all",
    )
    exclude: tuple[str, ...] = declare_option(option_types.ITEMS, "An item to exclude from mining.", ())
    antecedent_has: tuple[str, ...] = declare_option(
        option_types.ITEMS, "An item that every antecedent must contain.", ()
    )
    consequent_has: tuple[str, ...] = declare_option(
        option_types.ITEMS, "An item that every consequent must contain.", ()
    )
    antecedent_from: tuple[str, ...] = declare_option(
        option_types.PATTERNS, "Items that an antecedent may contain; * is a wildcard.", ()
    )
    consequent_from: tuple[str, ...] = declare_option(
        option_types.PATTERNS, "Items that a consequent may contain; * is a wildcard.", ()
    )
    non_redundant: bool = declare_option(
        option_types.FLAG,
        "Drop a rule if a subset of its antecedent gives the same consequent with at least the same confidence.",
        False,
    )
    max_p_value: Fraction | None = declare_option(
        option_types.SHARE, "The maximum p-value of a rule in Fisher's one-sided exact test."
    )
    adjust: str = declare_option(
        option_types.make_choice_type("none", "bonferroni", "fdr"),
        "The multiple-testing correction for --max-p-value; fdr is Benjamini-Hochberg.",
        "none",
    )
    max_itemsets: int = declare_option(
        option_types.COUNT, "Fail if the run would have more than N itemsets.", DEFAULT_MAX_ITEMSETS
    )
    max_rules: int = declare_option(
        option_types.COUNT, "Fail if the run would have more than N rules.", DEFAULT_MAX_RULES
    )
    max_bundles: int = declare_option(option_types.COUNT, "The maximum number of bundles in each group.", 100)
    spark: str | None = declare_option(
        option_types.make_text_type("MASTER"),
        "The Spark master URL. The source is then a Spark table or a Parquet path.",
    )
    save_sql: Path | None = declare_option(
        option_types.FILE, "Save the executed statements as a script that plain DuckDB can run."
    )
    overwrite: bool = declare_option(option_types.FLAG, "Let --save-sql replace an existing file.", False)

    @property
    def effective_support(self) -> Fraction:
        """The minimum support, as a fraction of a group's transactions. It is 0 if only a count is given."""
        return self.min_support or (Fraction(0) if self.min_count or self.top else DEFAULT_SUPPORT)

    @property
    def required_item_count(self) -> int:
        return len(self.antecedent_has) + len(self.consequent_has)

    @property
    def is_constrained(self) -> bool:
        return any(getattr(self, name) for name in ITEM_OPTIONS)

    @property
    def is_related_only(self) -> bool:
        """True if the run is for NAME_related alone, so that it needs neither a lower support nor a hint."""
        return self.related and self.max_size == 1

    @property
    def filters_rules(self) -> bool:
        return bool(self.min_lift or self.non_redundant or self.max_p_value is not None)

    @property
    def pair_blocking_option(self) -> str | None:
        """The option that excludes some frequent pairs from the run, as it is written on the command line, or None."""
        if self.keep != "all":
            return f"--keep {self.keep}"
        if self.max_size == 1:
            return "--max-size 1"
        return next((format_flag(name) for name in REQUIRED_OPTIONS if getattr(self, name)), None)

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield from super().list_conflicts()
        yield (
            self.top and self.min_support,
            "--top chooses the support count: leave out --min-support. Use --min-count to set a lower bound.",
        )
        not_monotonic = "a lower support count can give fewer rules. Give --min-support instead of --top."
        yield self.top and self.keep == "maximal", f"--top cannot be used with --keep maximal, where {not_monotonic}"
        yield self.top and self.adjust != "none", f"--top cannot be used with --adjust, where {not_monotonic}"
        yield self.adjust != "none" and self.max_p_value is None, "--adjust corrects --max-p-value: give that too."
        for name in ("top", "non_redundant", "max_p_value", "min_lift"):
            yield (
                not self.rules and name in self.get_non_defaults(),
                f"{format_flag(name)} chooses rules, so leave out --no-rules.",
            )
        for name in ("max_bundles", "customer", "value"):
            yield (
                self.pair_blocking_option and name in self.get_non_defaults(),
                f"A run with {self.pair_blocking_option} has no pairs or bundles, so leave out {format_flag(name)}.",
            )
        yield (
            self.max_size and self.required_item_count > self.max_size,
            "--antecedent-has and --consequent-has name more items than --max-size allows. Raise it.",
        )
        yield (
            self.max_consequent and len(self.consequent_has) > self.max_consequent,
            "--consequent-has names more items than --max-consequent allows. Raise it.",
        )
