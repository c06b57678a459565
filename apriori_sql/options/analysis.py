"""The options of the commands that use a stored run."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from apriori_sql.errors import UsageError
from apriori_sql.options import option_types
from apriori_sql.options.base import (
    DEFAULT_NAME,
    AttachOptions,
    ColumnOptions,
    Options,
    ResourceOptions,
    declare_option,
)

_FORMATS_BY_EXTENSION = frozendict(
    {".csv": "csv", ".json": "json", ".md": "markdown", ".markdown": "markdown", ".parquet": "parquet", ".txt": "table"}
)
_MEASURE = option_types.make_text_type("MEASURE")


@dataclass(frozen=True, eq=False, repr=False)
class OutputOptions(Options):
    format: str | None = declare_option(
        option_types.make_choice_type("table", "csv", "json", "markdown", "parquet"),
        "The output format. Default: inferred from the extension of --output, otherwise table.",
    )
    output: Path | None = declare_option(option_types.FILE, "Write to this file instead of standard output.")
    overwrite: bool = declare_option(option_types.FLAG, "Replace the output file if it exists.", False)

    @property
    def effective_format(self) -> str:
        if self.format or not self.output:
            return self.format or "table"
        if self.output.suffix.lower() not in _FORMATS_BY_EXTENSION:
            raise UsageError(f"End --output with one of {', '.join(_FORMATS_BY_EXTENSION)}, or give --format.")
        return _FORMATS_BY_EXTENSION[self.output.suffix.lower()]

    @property
    def is_on_screen(self) -> bool:
        return self.effective_format == "table" and not self.output


@dataclass(frozen=True, eq=False, repr=False)
class LimitOptions(Options):
    limit: int | None = declare_option(
        option_types.COUNT_OR_ZERO, "The maximum number of rows. Default: 20 for a table on screen, otherwise all."
    )


@dataclass(frozen=True, eq=False, repr=False)
class QueryOptions(AttachOptions, ResourceOptions):
    """The options of the `query` command, except those that format its output."""


@dataclass(frozen=True, eq=False, repr=False)
class RunOptions(ResourceOptions):
    name: str = declare_option(
        option_types.make_text_type("NAME"), "The run's name, optionally as schema.name.", DEFAULT_NAME
    )


@dataclass(frozen=True, eq=False, repr=False)
class GroupOptions(RunOptions):
    group: tuple[str, ...] = declare_option(
        option_types.GROUP, "Select a group of a run mined with --by, as VALUE or COLUMN=VALUE.", ()
    )


@dataclass(frozen=True, eq=False, repr=False)
class ListOptions(LimitOptions, GroupOptions):
    sort: str | None = declare_option(
        _MEASURE,
        "The measure to sort by, best first. Default: lift for rules, support for itemsets, otherwise strength.",
    )
    reverse: bool = declare_option(option_types.FLAG, "Reverse the sort order.", False)
    item: tuple[str, ...] = declare_option(
        option_types.ITEMS, "Keep only rows that contain this item or label; * is a wildcard.", ()
    )
    min_support: Fraction | None = declare_option(option_types.SHARE, "The minimum support, such as 0.01 or 1%.")
    where: str | None = declare_option(option_types.SQL, "A SQL condition on any column or measure.")


@dataclass(frozen=True, eq=False, repr=False)
class ItemsetListOptions(ListOptions):
    min_size: int | None = declare_option(option_types.COUNT, "The minimum number of items.")
    max_size: int | None = declare_option(option_types.COUNT, "The maximum number of items.")


@dataclass(frozen=True, eq=False, repr=False)
class RuleListOptions(ItemsetListOptions):
    min_confidence: Fraction | None = declare_option(option_types.SHARE, "The minimum confidence, such as 0.5 or 50%.")
    min_lift: Fraction | None = declare_option(option_types.LIFT, "The minimum lift.")
    antecedent: tuple[str, ...] = declare_option(
        option_types.ITEMS, "Like --item, for the antecedent (the left-hand side).", ()
    )
    consequent: tuple[str, ...] = declare_option(
        option_types.ITEMS, "Like --item, for the consequent (the right-hand side).", ()
    )
    best_per_itemset: bool = declare_option(
        option_types.FLAG, "Keep only the first rule of each itemset, by --sort.", False
    )
    measure: tuple[str, ...] = declare_option(
        option_types.make_repeatable(_MEASURE), "An additional measure to show, or 'all'.", ()
    )


@dataclass(frozen=True, eq=False, repr=False)
class RelatedOptions(LimitOptions, GroupOptions):
    item: tuple[str, ...] = declare_option(
        option_types.ITEMS, "Keep only the list of this item or label; * is a wildcard.", ()
    )
    per_item: int | None = declare_option(option_types.COUNT, "Keep the first N rows of each item's list.")


@dataclass(frozen=True, eq=False, repr=False)
class RuleOptions(AttachOptions, GroupOptions):
    antecedent: tuple[str, ...] = declare_option(
        option_types.ITEMS, "An item of the rule's antecedent (left-hand side).", ()
    )
    consequent: tuple[str, ...] = declare_option(
        option_types.ITEMS, "An item of the rule's consequent (right-hand side).", ()
    )
    source: Any = declare_option(
        option_types.TABLE, "The run's transactions, if their table was renamed or they were not stored."
    )


@dataclass(frozen=True, eq=False, repr=False)
class ExplainOptions(RuleOptions):
    item: tuple[str, ...] = declare_option(option_types.ITEMS, "Restrict the trace to these items.", ())
    limit: int | None = declare_option(option_types.COUNT, "The maximum number of rows for each step.")

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield (
            bool(self.antecedent) != bool(self.consequent) or (self.antecedent and self.item),
            "To explain one rule, give both --antecedent and --consequent, and no --item.",
        )


@dataclass(frozen=True, eq=False, repr=False)
class EvidenceOptions(LimitOptions, RuleOptions):
    item: tuple[str, ...] = declare_option(option_types.ITEMS, "An item of the itemset.", ())
    rule: int | None = declare_option(
        option_types.COUNT, "The rule's rule_id, instead of --antecedent and --consequent."
    )
    only: str | None = declare_option(
        option_types.make_choice_type("supports", "contradicts"),
        "List only the transactions that support the rule, or only its counterexamples.",
    )

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        selectors = [self.item, self.antecedent, self.rule]
        yield (
            sum(map(bool, selectors)) != 1 or bool(self.antecedent) != bool(self.consequent),
            "Name an itemset with --item, or a rule with --antecedent and --consequent, or with --rule.",
        )


@dataclass(frozen=True, eq=False, repr=False)
class RecommendOptions(AttachOptions, ColumnOptions, GroupOptions):
    basket: tuple[str, ...] | None = declare_option(option_types.ITEMS, "An item in the basket.")
    baskets: Any = declare_option(
        option_types.TABLE, "A table of baskets. The results are stored in NAME_recommendations."
    )
    where: str | None = declare_option(option_types.SQL, "A SQL condition that selects rows of --baskets.")
    limit: int | None = declare_option(
        option_types.COUNT, "The maximum number of recommendations per basket. Default: all that the rules give."
    )
    fill: bool = declare_option(
        option_types.FLAG,
        "If the rules give fewer than --limit items, fall back to frequent pairs, then popular items. A run with "
        "--related uses its lists instead of rules and pairs. On by default.",
        True,
    )
    sort: str = declare_option(
        option_types.make_choice_type("confidence", "lift"),
        "The measure that ranks recommendations with the same reason (rule, pair or popular).",
        "confidence",
    )

    def list_conflicts(self) -> Iterable[tuple[Any, str]]:
        yield (
            self.basket is None and self.baskets is None,
            "Give a basket with --basket ITEM, or a table of them with --baskets SOURCE.",
        )
        yield (
            self.baskets is not None and (self.basket or self.group),
            "--baskets has its own baskets and groups: leave out --basket and --group.",
        )


@dataclass(frozen=True, eq=False, repr=False)
class EvaluateOptions(AttachOptions, ColumnOptions, RunOptions):
    query: str | None = declare_option(
        option_types.SQL, "A query for the transactions to evaluate on, instead of SOURCE."
    )
    where: str | None = declare_option(
        option_types.SQL, "A SQL condition that selects the source rows. Required if the run had a --where."
    )
    value: str | None = declare_option(
        option_types.SQL,
        "A SQL expression for a row's value, such as 'Quantity * UnitPrice'. Adds the column new_value.",
    )
    offers: int | None = declare_option(
        option_types.COUNT,
        "Report the leave-one-out hit rate: how often N recommendations contain an item held out of the basket.",
    )


@dataclass(frozen=True, eq=False, repr=False)
class ReportOptions(RunOptions):
    overwrite: bool = declare_option(option_types.FLAG, "Replace the output file if it exists.", False)
