"""Defines a run's views and macro.

The views use unqualified table names, so they still work when the database file is renamed or attached.
"""

from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.session import Session
from apriori_sql.store import macro, measures, tables
from apriori_sql.store.records import RunRecord
from apriori_sql.store.registry import Creator, list_suffixes


def define_views(catalog: Catalog, record: RunRecord) -> None:
    """Create the views and the macro. Call this in the transaction that stores the run, after creating its tables."""
    db, run_name = catalog.db, record.name
    by = [quote_identifier(column) for column in record.by]
    numbered_rules = db.render_subquery(
        "store/views/numbered_rules", rule_table=quote_identifier(run_name.with_suffix("rules").name), by=by
    )
    group_table = quote_identifier(run_name.with_suffix("groups").name)
    rule_counts = db.render_subquery(
        "store/views/counted_rules", numbered_rules=numbered_rules, group_table=group_table, by=by
    )
    measures_query = f"select * from {measures.add_measures(db, measures.add_p_value(db, rule_counts))}"
    tables.create_result_table(db, run_name, "measures", measures_query, record.by)
    tables.create_result_table(
        db,
        run_name,
        "rule_items",
        db.render_sql("store/views/rule_items", numbered_rules=numbered_rules, by=by),
        record.by,
    )
    tables.create_result_table(db, run_name, "readable", _build_readable_query(db, record, by), record.by)
    macro.define_macro(db, record)


def _build_readable_query(db: Session, record: RunRecord, by: list[str]) -> str:
    run_name, has_labels = record.name, bool(record.mine_options.label)
    rules: object = quote_identifier(run_name.with_suffix("rules").name)
    if has_labels:
        labels = db.render_subquery(
            "transactions/item_lookup/labels", known_items=quote_identifier(run_name.with_suffix("items").name)
        )
        rules = db.render_subquery(
            "store/add_labels", rows=rules, item_columns=["antecedent", "consequent"], labels=labels
        )
    types = db.get_column_types(run_name.with_suffix("items"))
    group_types = [types[column] for column in record.by]
    return db.render_sql(
        "store/views/readable",
        rules=rules,
        by=by,
        group_types=group_types,
        item_type=types["item"],
        has_labels=has_labels,
    )


def drop_views(catalog: Catalog, run_name: QualifiedName) -> None:
    tables.drop_result_tables(catalog, run_name, list_suffixes(Creator.MINE_AS_VIEW))
    macro.drop_macro(catalog.db, run_name)


def drop_definitions(catalog: Catalog, run_name: QualifiedName) -> None:
    """Drop an earlier run's views and macro, if the connection's settings would make them block its replacement."""
    if catalog.tracks_dependencies:
        drop_views(catalog, run_name)
