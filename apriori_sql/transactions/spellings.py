"""Match items across tables where `load` merged the spellings that differ only in case."""

from apriori_sql.db.session import Session, SqlRelation


def respell_items(db: Session, rows: object, column: str, items: object, is_key: bool) -> SqlRelation:
    """Return a query for `rows`, with each value of the text `column` spelled as in the `item` column of `items`.

    `rows` and `items` are tables or subqueries. With the item "milk", the value "MILK" becomes "milk": only case and
    Unicode form may differ. If `is_key`, `column` must stay unique, so "MILK" is unchanged if another row has "milk".
    """
    return db.render_subquery("transactions/respelled_rows", rows=rows, column=column, items=items, is_key=is_key)
