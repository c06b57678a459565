"""Each function's keywords, for type checkers and editors. docs/generate.py writes this from the options."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from apriori_sql.options.types import AnyPath, Item, Number, Source


class LoadKeywords(TypedDict, total=False):
    transaction: str | int | Iterable[str | int] | None
    item: str | int | None
    layout: Literal["long", "basket", "onehot", "table"] | None
    column: str | int | Iterable[str | int] | None
    bin: str | Iterable[str] | None
    cut: str | Iterable[str] | None
    case: Literal["merge", "keep"] | None
    header: bool | None
    skip: int | None
    item_separator: str | None
    padding: str | None
    date_order: Literal["dmy", "mdy"] | None
    delimiter: str | None
    encoding: str | None
    sheet: str | None
    memory_limit: str | None
    threads: int | None
    table: str | None
    append: bool | None
    again: bool | None
    replace: bool | None


class MineKeywords(TypedDict, total=False):
    transaction: str | int | Iterable[str | int] | None
    item: str | int | None
    layout: Literal["long", "basket", "onehot", "table"] | None
    column: str | int | Iterable[str | int] | None
    bin: str | Iterable[str] | None
    cut: str | Iterable[str] | None
    case: Literal["merge", "keep"] | None
    header: bool | None
    skip: int | None
    item_separator: str | None
    padding: str | None
    date_order: Literal["dmy", "mdy"] | None
    delimiter: str | None
    encoding: str | None
    sheet: str | None
    memory_limit: str | None
    threads: int | None
    file: AnyPath | Iterable[AnyPath] | None
    query: str | None
    join: Source | AnyPath | Sequence[Source | AnyPath] | None
    label: str | int | None
    where: str | None
    by: str | int | Iterable[str | int] | None
    across: str | int | None
    taxonomy: Source | AnyPath | None
    name: str | None
    min_support: Number | None
    min_count: int | None
    top: int | None
    min_confidence: Number | None
    min_lift: Number | None
    max_size: int | None
    max_consequent: int | None
    rules: bool | None
    keep: Literal["all", "closed", "maximal", "generators"] | None
    exclude: Item | Iterable[Item] | None
    antecedent_has: Item | Iterable[Item] | None
    consequent_has: Item | Iterable[Item] | None
    antecedent_from: Item | Iterable[Item] | None
    consequent_from: Item | Iterable[Item] | None
    non_redundant: bool | None
    max_p_value: Number | None
    adjust: Literal["none", "bonferroni", "fdr"] | None
    max_itemsets: int | None
    max_rules: int | None
    max_bundles: int | None
    spark: str | None
    save_sql: AnyPath | None
    overwrite: bool | None


class PairKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    group: Item | Iterable[Item | None] | None
    limit: int | None
    sort: str | None
    reverse: bool | None
    item: Item | Iterable[Item] | None
    min_support: Number | None
    where: str | None


class SetKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    group: Item | Iterable[Item | None] | None
    limit: int | None
    sort: str | None
    reverse: bool | None
    item: Item | Iterable[Item] | None
    min_support: Number | None
    where: str | None
    min_size: int | None
    max_size: int | None


class RuleKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    group: Item | Iterable[Item | None] | None
    limit: int | None
    sort: str | None
    reverse: bool | None
    item: Item | Iterable[Item] | None
    min_support: Number | None
    where: str | None
    min_size: int | None
    max_size: int | None
    min_confidence: Number | None
    min_lift: Number | None
    antecedent: Item | Iterable[Item] | None
    consequent: Item | Iterable[Item] | None
    best_per_itemset: bool | None
    measure: str | Iterable[str] | None


class ExplainKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    group: Item | Iterable[Item | None] | None
    antecedent: Item | Iterable[Item] | None
    consequent: Item | Iterable[Item] | None
    source: Source | None
    item: Item | Iterable[Item] | None
    limit: int | None


class EvidenceKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    group: Item | Iterable[Item | None] | None
    antecedent: Item | Iterable[Item] | None
    consequent: Item | Iterable[Item] | None
    source: Source | None
    limit: int | None
    item: Item | Iterable[Item] | None
    rule: int | None
    only: Literal["supports", "contradicts"] | None


class RecommendKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    group: Item | Iterable[Item | None] | None
    transaction: str | int | Iterable[str | int] | None
    item: str | int | None
    where: str | None
    limit: int | None
    fill: bool | None
    sort: Literal["confidence", "lift"] | None


class EvaluateKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    transaction: str | int | Iterable[str | int] | None
    item: str | int | None
    query: str | None
    where: str | None
    value: str | None
    offers: int | None


class ReportKeywords(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    name: str | None
    overwrite: bool | None
