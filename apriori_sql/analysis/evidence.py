"""`evidence`: lists the transactions that contain an itemset, or that support or contradict a rule."""

from apriori_sql.analysis.source_snapshot import SourceSnapshot
from apriori_sql.db.session import SqlRelation
from apriori_sql.errors import AprioriError
from apriori_sql.formatting import format_count
from apriori_sql.options.analysis import EvidenceOptions
from apriori_sql.store.stored_run import Group
from apriori_sql.transactions import item_lookup


def query_evidence(snapshot: SourceSnapshot, options: EvidenceOptions) -> SqlRelation:
    """Return a sorted query for the transactions. `snapshot` must have been created with `with_ids=True`."""
    run, db, rows = snapshot.run, snapshot.db, snapshot.transactions.rows
    _, group_condition = run.select_groups(options.group)
    if options.rule:
        antecedent, consequent, group_condition = _fetch_stored_rule(snapshot, options.rule)
    else:
        # An itemset is treated as a rule with an empty consequent.
        antecedent_texts = {"item": options.item} if options.item else {"antecedent": options.antecedent}
        antecedent, consequent = snapshot.resolve_items({**antecedent_texts, "consequent": options.consequent})
    items = snapshot.query_items(snapshot.select_groups(group_condition), antecedent + consequent)
    counter = snapshot.create_counter(items)
    itemsets = db.create_table(
        "analysis/evidence/itemsets", items=counter.items, antecedent=antecedent, consequent=consequent
    )
    column_names = {**dict(zip(rows.group_columns, rows.mapping.by, strict=True)), **rows.id_columns}
    if rows.mapping.customer and rows.mapping.customer not in column_names.values():
        column_names["customer"] = rows.mapping.customer
    verdicts = None
    for batch in counter.compute_tidsets(itemsets):
        verdicts = db.append_rows(
            verdicts, "analysis/evidence/verdicts", batch=batch, columns=list(column_names), is_rule=bool(consequent)
        )
    verdict_counts: dict[str, int] = dict(db.fetch_sql(f"select verdict, count(*) from {verdicts} group by verdict"))
    note = f"Transactions with every item: {verdict_counts.get('supports', 0):,}"
    if consequent:
        note += f"; the antecedent without the consequent: {verdict_counts.get('contradicts', 0):,}"
    db.notes.append(f"{note}.")
    return db.render_subquery(
        "analysis/evidence/transactions",
        verdicts=verdicts,
        items=snapshot.query_items(snapshot.transactions.groups),
        ancestors=run.ancestors,
        column_names=column_names.items(),
        has_labels=bool(rows.mapping.label),
        verdict_filter=options.only,
    )


def _fetch_stored_rule(snapshot: SourceSnapshot, rule_id: int) -> tuple[list[str], list[str], str]:
    """Return the rule's antecedent and consequent as item texts of the source, and a SQL condition for its group."""
    run, db = snapshot.run, snapshot.db
    rules = db.fetch_all(
        "analysis/evidence/stored_rule", measures=run.get_table("measures"), by=run.by, rule_id=rule_id
    )
    if not rules:
        raise AprioriError(f"There is no rule {rule_id}: the run has {format_count(run.record.rules, 'rule')}.")
    antecedent, consequent, group_values = rules[0]
    unlabelled_items = SqlRelation(f"(select item, null::varchar as label from {snapshot.transactions.items})")
    matches = item_lookup.match_items(db, unlabelled_items, {"rule": antecedent + consequent})
    source_texts = {text: items[0] if items else text for (_, text), items in matches.items()}
    return (
        [source_texts[item] for item in antecedent],
        [source_texts[item] for item in consequent],
        run.build_group_condition(Group(group_values, 0, 0)),
    )
