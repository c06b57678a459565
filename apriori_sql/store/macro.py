"""Defines the table macro NAME_recommend, and builds the query that it shares with `recommend --basket`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from apriori_sql.db import ownership
from apriori_sql.db.catalog import Catalog, NameScope, QualifiedName
from apriori_sql.db.quoting import quote_identifier, quote_literal
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.store import tables
from apriori_sql.store.records import RunRecord
from apriori_sql.store.registry import RUNS_TABLE
from apriori_sql.transactions import item_lookup

_SUFFIX = "recommend"
_COMMENT = "The recommendations for a basket, which is a list of items or labels, best first."


@dataclass(frozen=True)
class BasketRecommender:
    """Builds the recommendation query for one basket. `get_table` returns the run's table for a suffix."""

    db: Session
    record: RunRecord
    get_table: Callable[[str], SqlRelation]

    @property
    def by(self) -> list[str]:
        return [quote_identifier(column) for column in self.record.by]

    @property
    def labels(self) -> SqlRelation | None:
        return (
            self.db.render_subquery("transactions/item_lookup/labels", known_items=self.get_table("items"))
            if self.record.mine_options.label
            else None
        )

    @property
    def ancestors(self) -> SqlRelation | None:
        return self.get_table("ancestors") if self.record.has_taxonomy else None

    @property
    def known_items(self) -> SqlRelation:
        items = self.get_table("items")
        return self.db.render_subquery(
            "store/macro/known_items", items=items, labels=self.labels, ancestors=self.ancestors
        )

    def query_basket(self, item_texts: str) -> SqlRelation:
        """Return a query for one row with the basket's `items`. `item_texts` is SQL for a list of names or labels."""
        db = self.db
        matches = item_lookup.query_item_matches(
            db,
            self.known_items,
            db.get_column_types(self.get_table("items"))["item"],
            item_texts,
            ignores_case=self.record.is_case_merged,
        )
        return db.render_subquery(
            "store/macro/basket_items", matches=matches, has_labels=bool(self.labels), ancestors=self.ancestors
        )

    def query_recommendations(
        self, basket: SqlRelation, reasons: SqlRelation, sort: str = "confidence", limit: int | None = None
    ) -> SqlRelation:
        """Return a query for the recommendations, best first. `reasons` is from `store/macro/reasons.sql`."""
        return self.db.render_subquery(
            "store/macro/basket_recommendations",
            basket=basket,
            reasons=reasons,
            labels=self.labels,
            by=self.by,
            group_columns=[f"group_{index}" for index in range(len(self.by))],
            sort=sort,
            limit=limit,
        )


def check_writable(catalog: Catalog, run_name: QualifiedName) -> None:
    """Raise AprioriError if NAME_recommend exists and is a user's table macro."""
    macro_name, owner = run_name.with_suffix(_SUFFIX), tables.format_owner(run_name)
    for macro in catalog.macros:
        is_same_macro = macro.name.key == macro_name.key and macro.object_type == "table_macro"
        if is_same_macro and not ownership.has_owner_tag(macro.comment, macro_name, owner):
            raise ownership.make_unmanaged_error(macro_name, owner, "--name", "macro")


@contextmanager
def check_macro_owner(db: Session, run_name: QualifiedName) -> Iterator[None]:
    """Raise AprioriError if NAME_recommend is a user's macro. Wrap this around the call of `define_macro`.

    The error may come after the block, so use it inside the write transaction, which then rolls back.
    """
    macro_name, owner = run_name.with_suffix(_SUFFIX), tables.format_owner(run_name)
    ownership_error = ownership.make_unmanaged_error(macro_name, owner, "--name", "macro")
    check_sql = (
        f"select error({quote_literal(str(ownership_error))}) as ownership_error "
        f"from {_query_existing_macro(db, run_name)} where not is_managed"
    )
    if db.is_in_callers_transaction:
        db.execute(check_sql)
        yield
        return
    # Listing macros is slow, so another cursor does it during the block. A macro that is created after that query
    # causes a write conflict with ours.
    db.script.add(check_sql)
    existing_macro = _query_existing_macro(db, replace(run_name, scope=NameScope()))
    with db.fetch_in_background(f"select is_managed from {existing_macro}") as rows:
        yield
    if (False,) in rows:
        raise ownership_error


def define_macro(db: Session, record: RunRecord) -> None:
    run_name = record.name
    macro_name, owner = run_name.with_suffix(_SUFFIX), tables.format_owner(run_name)
    recommender = BasketRecommender(db, record, lambda suffix: _build_table_reference(run_name.with_suffix(suffix)))
    reasons = db.render_subquery(
        "store/macro/reasons", rules=recommender.get_table("rules"), by=recommender.by, pairs=None, fallback_items=None
    )
    definition = db.render_sql(
        "store/macro/definition",
        macro_name=macro_name,
        recommendations=recommender.query_recommendations(recommender.query_basket("basket"), reasons),
        runs=_build_table_reference(run_name.with_name(RUNS_TABLE)),
        run_name=run_name.name,
        run_id=record.origin["stamp"],
        error_message=f"{macro_name.name} works only while its own database is the current one. Choose that with USE.",
    )
    db.execute(f"{definition};\n{ownership.build_comment_sql(macro_name, owner, _COMMENT, {}, 'macro table')}")


def drop_macro(db: Session, run_name: QualifiedName) -> None:
    if (True,) in db.fetch_sql(f"select is_managed from {_query_existing_macro(db, run_name)}"):
        db.execute(f"drop macro table if exists {run_name.with_suffix(_SUFFIX)}")


def _query_existing_macro(db: Session, run_name: QualifiedName) -> SqlRelation:
    macro_name = run_name.with_suffix(_SUFFIX)
    return db.render_subquery(
        "store/macro/existing_macro",
        macro_name=macro_name,
        owner_tag=ownership.format_owner_tag(macro_name, tables.format_owner(run_name)),
    )


def _build_table_reference(table: QualifiedName) -> SqlRelation:
    """Return a reference to `table` whose database is resolved each time the macro is called.

    A fixed database name would break when the file is renamed, and a temporary table could shadow a short name.
    """
    database = "current_database()"
    if table.database != table.scope.database:
        # DuckDB binds a macro when it is created, and at that time another database is the current one.
        current, target = quote_literal(table.scope.database), quote_literal(table.database)
        database = f"case {database} when {current} then {target} else {database} end"
    name_suffix = quote_literal(f'".{quote_identifier(table.schema, table.name)}')
    return SqlRelation(f"""query_table('"' || replace({database}, '"', '""') || {name_suffix})""")
