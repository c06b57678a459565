"""`recommend`: recommends items for one basket, or for each basket of a table."""

from apriori_sql.analysis.recommender import create_recommender, query_reasons
from apriori_sql.analysis.run_sources import encode_like_run, read_new_rows
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.quoting import quote_literal
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.formatting import format_count
from apriori_sql.options.analysis import RecommendOptions
from apriori_sql.store import tables
from apriori_sql.store.macro import BasketRecommender
from apriori_sql.store.stored_run import StoredRun, TableResult
from apriori_sql.transactions import item_lookup
from apriori_sql.transactions.sources import resolve_source

_RULE_REASONS = ("rule", "pair", "popular")
_RELATED_REASONS = ("related", "popular")


def recommend_for_basket(run: StoredRun, options: RecommendOptions) -> SqlRelation:
    """Return the recommendations for --basket, best first. Add a note for each unknown item and for an empty result."""
    db, item_texts = run.db, options.basket or ()
    uses_related = _uses_related(run, options)
    item_table = db.copy_to_table("listed_items", run.listed_items) if uses_related else run.get_table("items")
    recommender = BasketRecommender(
        db, run.record, lambda suffix: item_table if suffix == "items" else run.get_table(suffix)
    )
    _, group_condition = run.select_groups(options.group)
    matches = item_lookup.match_items(
        db, recommender.known_items, {"basket": item_texts}, ignores_case=run.record.is_case_merged
    )
    item_lookup.reject_shared_labels(matches, ["basket"])
    for (_, text), items in matches.items():
        if not items:
            suggestion = item_lookup.suggest_items(db, recommender.known_items, text)
            db.notes.append(f"{text!r} is in no {'list' if uses_related else 'rule'} of this run. {suggestion}")
    reasons = query_reasons(run, _uses_fallback(options), group_condition)
    basket = recommender.query_basket(quote_literal(item_texts))
    if uses_related:
        related_reasons = db.render_subquery(
            "analysis/recommend/related_reasons",
            related=run.query_related_rows(group_condition),
            basket=basket,
            group_columns=[f"group_{index}" for index in range(len(run.by))],
        )
        reasons = db.build_union([related_reasons, reasons])
    query = recommender.query_recommendations(basket, reasons, options.sort, options.limit)
    recommendations = db.copy_to_table("recommendations", query)
    if not recommendations.row_count:
        db.notes.append(_explain_empty_result(run, options, "the basket"))
    db.notes += _suggest_related(run, _count_reasons(db, recommendations))
    return recommendations


def recommend_for_table(run: StoredRun, options: RecommendOptions, tuning: Tuning) -> TableResult:
    """Store the recommendations for each basket of --baskets as NAME_recommendations."""
    db = run.db
    tables.check_writable(run.catalog, run.name, ["recommendations"])
    with run.open_snapshot():
        rows = read_new_rows(run, resolve_source(run.catalog, options.baskets), options, options.where)
        transactions, encoding = encode_like_run(run, tuning, rows, with_ids=True)
    baskets = transactions.baskets
    db.drop_tables(rows.table)
    recommender = create_recommender(run, transactions, encoding, _uses_fallback(options), options.sort)
    labels = db.render_subquery("transactions/item_lookup/labels", known_items=run.listed_items)
    basket_recommendations = None
    for batch in recommender.query_top_recommendations(baskets, list(rows.id_columns), options.limit):
        basket_recommendations = db.append_relation(basket_recommendations, batch)
    assert basket_recommendations is not None
    db.drop_tables(baskets)
    query = db.render_sql(
        "analysis/recommend/recommendations",
        basket_recommendations=basket_recommendations,
        candidates=recommender.candidates,
        group_ids=encoding.groups,
        labels=labels if run.options.label else None,
        id_columns=rows.id_columns,
        by=run.by,
        group_columns=rows.group_columns,
    )
    table_name = run.name.with_suffix("recommendations")

    def store_recommendations() -> tuple[int, dict[str, int]]:
        row_count = tables.create_result_table(db, run.name, "recommendations", query, run.record.by)
        return row_count, _count_reasons(db, table_name)

    row_count, reason_counts = run.store_table("recommendations", store_recommendations)
    summary = (
        f"Wrote {format_count(row_count, 'offer')} for {basket_recommendations.row_count:,} "
        f"of {format_count(baskets.row_count, 'basket')} to {table_name.display_name}."
    )
    if row_count:
        possible_reasons = _RELATED_REASONS if run.options.related else _RULE_REASONS
        counts = dict.fromkeys(possible_reasons if _uses_fallback(options) else (), 0) | reason_counts
        summary += f" By reason: {', '.join(f'{reason} {count:,}' for reason, count in counts.items())}."
    else:
        summary += f"\n{_explain_empty_result(run, options, 'any basket')}"
    return TableResult(table_name, row_count, "\n".join([*db.notes, summary, *_suggest_related(run, reason_counts)]))


def _count_reasons(db: Session, recommendations: object) -> dict[str, int]:
    return dict(db.fetch_sql(f"select reason, count(*) from {recommendations} group by reason"))


def _suggest_related(run: StoredRun, reason_counts: dict[str, int]) -> list[str]:
    if run.options.related or 2 * reason_counts.get("popular", 0) <= sum(reason_counts.values()):
        return []
    return ["Most of these are only popular items. Mine with --related to give every item a list of its own."]


def _uses_related(run: StoredRun, options: RecommendOptions) -> bool:
    return run.options.related and _uses_fallback(options)


def _uses_fallback(options: RecommendOptions) -> bool:
    """Return True if pairs and popular items are recommended when the rules do not reach --limit."""
    return options.fill and options.limit is not None


def _explain_empty_result(run: StoredRun, options: RecommendOptions, basket_phrase: str) -> str:
    if _uses_fallback(options):
        group_phrase = ", in its group" if run.by else ""
        return f"The run has no frequent item that it may offer and that {basket_phrase} lacks{group_phrase}."
    cause = "The run has no rules"
    if run.record.rules:
        cause = f"No rule leads from {basket_phrase} to an item that it lacks"
    remedy = "With --limit" if options.fill else "With --limit and without --no-fill"
    fallback = "related items" if run.options.related else "pairs"
    return f"{cause}. {remedy}, {fallback} and popular items are offered too."
