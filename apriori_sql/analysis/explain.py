"""`explain`: a step-by-step trace of Apriori as a textbook shows it, or the diagnosis of one rule."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from apriori_sql.analysis.diagnosis import diagnose_rule
from apriori_sql.analysis.source_snapshot import SourceSnapshot
from apriori_sql.db.session import SqlRelation
from apriori_sql.errors import UsageError
from apriori_sql.formatting import escape_markdown, format_count, format_percent, format_ratio
from apriori_sql.options.analysis import ExplainOptions
from apriori_sql.store.stored_run import Group, RowList, StoredRun
from apriori_sql.transactions.constraints import ItemConstraints

# This many items form at most 1,023 itemsets, so they can always be traced.
_ALWAYS_TRACEABLE_ITEMS = 10
# A run with more frequent items is traced in full only within both of these limits.
_FULL_TRACE_MAX_ITEMS = 30
_FULL_TRACE_MAX_ITEMSETS = 1100
# Any other run gets a partial trace, of this many items with the highest support.
_PARTIAL_TRACE_ITEMS = 6
# The default --limit: rows per step.
_FULL_TRACE_ROW_LIMIT = 200
_PARTIAL_TRACE_ROW_LIMIT = 20


@dataclass(frozen=True)
class Section:
    """One table of an explanation, with its cells formatted as text."""

    title: str
    columns: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Explanation:
    """The result of `explain`. `rows` contains the data, and `sections` the same data formatted for display."""

    headline: str
    rows: RowList
    sections: list[Section]

    @property
    def notes(self) -> list[str]:
        return self.rows.notes

    def markdown(self) -> str:
        lines = [escape_markdown(self.headline)]
        for section in self.sections:
            table = [section.columns, ["---"] * len(section.columns), *section.rows]
            lines += ["", f"## {escape_markdown(section.title)}", ""]
            lines += [f"| {' | '.join(map(escape_markdown, row))} |".replace(r"=\>", "=>") for row in table]
        return "\n".join(lines) + "\n"

    __str__ = markdown


def build_explanation(snapshot: SourceSnapshot, options: ExplainOptions) -> Explanation:
    (group, *other_groups), _ = snapshot.run.select_groups(options.group)
    if other_groups:
        snapshot.db.notes.append(f"This is the largest group, {group.name}. Choose another with --group.")
    if not options.antecedent:
        return _build_trace(snapshot, group, options)
    antecedent, consequent = snapshot.resolve_items(
        {"antecedent": options.antecedent, "consequent": options.consequent}
    )
    headline, checks = diagnose_rule(snapshot, group, antecedent, consequent)
    rows = RowList(snapshot.db, checks)
    cells = [[row["option"], row["finding"], "yes" if row["passes"] else "no", row["remedy"] or ""] for row in rows]
    return Explanation(headline, rows, [Section("Checks", ["option", "finding", "passes", "to keep it"], cells)])


def _build_trace(snapshot: SourceSnapshot, group: Group, options: ExplainOptions) -> Explanation:
    run, db = snapshot.run, snapshot.db
    (requested_items,) = snapshot.resolve_items({"item": options.item})
    if len(requested_items) > _ALWAYS_TRACEABLE_ITEMS:
        raise UsageError(
            f"--item accepts at most {_ALWAYS_TRACEABLE_ITEMS} items, but got {len(requested_items)}. Name fewer items."
        )
    full_trace_items = _ALWAYS_TRACEABLE_ITEMS if requested_items else _get_full_trace_item_limit(run, group)
    is_partial = full_trace_items is None
    row_limit = options.limit or (_PARTIAL_TRACE_ROW_LIMIT if is_partial else _FULL_TRACE_ROW_LIMIT)
    group_condition = run.build_group_condition(group)
    items = snapshot.query_items(snapshot.select_groups(group_condition), requested_items or None)
    steps = db.create_table(
        "analysis/explain/steps",
        levels=_trace_levels(snapshot, items, full_trace_items or _PARTIAL_TRACE_ITEMS, group.min_count),
        itemsets=run.get_table("itemsets"),
        rules=run.get_table("rules"),
        group_condition=group_condition,
        stored_items=snapshot.cast_to_stored_items("item_texts"),
        options=run.options,
        limit=row_limit,
    )
    row_counts: dict[str, int] = dict(db.fetch_sql(f"select distinct step, step_row_count from {steps}"))
    if any(row_count > row_limit for row_count in row_counts.values()):
        db.notes.append(f"Steps are cut to {row_limit:,} rows; --limit shows more.")
    headline = (
        f"{format_count(group.transaction_count, 'transaction')}. An itemset is frequent at a count of "
        f"{group.min_count:,}, and a rule needs a confidence of {format_percent(float(run.options.min_confidence))}."
    )
    if is_partial:
        headline += (
            f" The run is large, so only its {_PARTIAL_TRACE_ITEMS} most frequent items are traced; "
            "choose others with --item."
        )
    rows = RowList(db, f"(select * exclude (step_row_count) from {steps})")
    sections = [
        _build_section(step, list(step_rows), row_counts[step], group.min_count)
        for step, step_rows in groupby(rows, lambda row: row["step"])
    ]
    return Explanation(headline, rows, sections)


def _get_full_trace_item_limit(run: StoredRun, group: Group) -> int | None:
    """Return an item limit that covers all frequent items of `group`, or None if it is too large for a full trace."""
    group_condition = run.build_group_condition(group)
    item_count, itemset_count = (
        run.db.fetch_scalar(f"select count(*) from {run.get_table(suffix)} where {group_condition}")
        for suffix in ("items", "itemsets")
    )
    if item_count <= _ALWAYS_TRACEABLE_ITEMS:
        return _ALWAYS_TRACEABLE_ITEMS
    has_all_itemsets = run.options.keep == "all" and not run.options.required_item_count
    is_small = has_all_itemsets and item_count <= _FULL_TRACE_MAX_ITEMS and itemset_count <= _FULL_TRACE_MAX_ITEMSETS
    return item_count if is_small else None


def _trace_levels(snapshot: SourceSnapshot, items: SqlRelation, max_items: int, min_count: int) -> list[SqlRelation]:
    """Run Apriori on the `max_items` items of highest support, and return each level's candidates with verdicts."""
    db, transactions, run = snapshot.db, snapshot.transactions, snapshot.run
    constraints = ItemConstraints.resolve(db, transactions.items, run.options, run.record.is_case_merged)
    flagged_items = db.create_table(
        "analysis/explain/selected_items",
        items=constraints.annotate_items(db, items),
        min_count=min_count,
        max_items=max_items,
    )
    traced_items = SqlRelation(f"(select * from {flagged_items} where is_extendable)")
    item_texts = [item_text for (item_text,) in db.fetch_sql(f"select item_text from {traced_items}")]
    conflicts = db.create_table(
        "transactions/item_lookup/conflicts",
        items=transactions.items,
        ancestors=transactions.ancestors,
        item_texts=item_texts,
    )
    counter = snapshot.create_counter(traced_items)
    levels = [db.create_table("analysis/explain/first_level", items=flagged_items, min_count=min_count)]
    frequent_count = len(item_texts)
    while len(levels) < (run.options.max_size or max_items):
        # This limit can be exceeded only if the source has changed since the run.
        if frequent_count > _FULL_TRACE_MAX_ITEMSETS:
            db.notes.append(f"There are too many itemsets to work past level {len(levels)}. Choose some with --item.")
            break
        candidates = db.create_table("analysis/explain/candidates", previous_level=levels[-1], conflicts=conflicts)
        if not candidates.row_count:
            break
        unpruned = db.copy_to_table("unpruned", f"(select codes from {candidates} where missing_subset is null)")
        level = db.create_table(
            "analysis/explain/next_level",
            candidates=candidates,
            supports=counter.count_supports(unpruned),
            min_count=min_count,
            across=run.options.across,
        )
        levels.append(level)
        frequent_count += db.fetch_scalar(f"select count_if(is_extendable) from {level}")
    return levels


def _build_section(step: str, rows: list[dict[str, Any]], total_row_count: int, min_count: int) -> Section:
    """Format one step of the trace. `total_row_count` is its number of rows before --limit."""
    limit_note = f" (showing {len(rows):,}; --limit shows more)" if total_row_count > len(rows) else ""
    if step == "rules":
        title = f"Rules: {format_count(total_row_count, 'split')}{limit_note}"
        return Section(title, ["split", "confidence", "verdict"], [_format_rule_cells(row) for row in rows])
    title = f"{step.capitalize()}: {format_count(total_row_count, 'candidate')}{limit_note}"
    return Section(title, ["candidate", "count", "verdict"], [_format_candidate_cells(row, min_count) for row in rows])


def _format_rule_cells(row: dict[str, Any]) -> list[str]:
    rule = f"{_format_itemset(row['items'])} => {_format_itemset(row['consequent'])}"
    return [rule, format_ratio(row["support_count"], row["antecedent_count"]), row["verdict"]]


def _format_candidate_cells(row: dict[str, Any], min_count: int) -> list[str]:
    itemset = _format_itemset(row["items"])
    if row["missing_subset"]:
        return [itemset, "not counted", f"pruned: {_format_itemset(row['missing_subset'])} is not frequent"]
    operator = ">=" if row["support_count"] >= min_count else "<"
    return [itemset, f"{row['support_count']} {operator} {min_count}", row["verdict"]]


def _format_itemset(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"
