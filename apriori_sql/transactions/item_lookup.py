"""Find the items that match a user's texts. `known_items` is any relation with `item` and `label`."""

from collections.abc import Collection, Mapping, Sequence

from apriori_sql.db.quoting import quote_literal
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.values import cast_from_text, get_type_family
from apriori_sql.errors import AprioriError, suggest_names
from apriori_sql.options.base import format_flag

# Maps (option, text) to the matching items, as text.
type ItemMatches = dict[tuple[str, str], list[str]]


def _convert_to_like_pattern(pattern: str) -> str:
    """Convert the wildcard * to %, and escape LIKE's own wildcards with ^."""
    for special_character in "^%_":
        pattern = pattern.replace(special_character, f"^{special_character}")
    return pattern.replace("*", "%")


def query_item_matches(
    db: Session, known_items: object, item_type: str, texts: str, patterns: str = "[]", ignores_case: bool = False
) -> SqlRelation:
    """Return a query for the items that match the SQL list `texts`, or their LIKE patterns in the list `patterns`."""
    value_equality = None
    if get_type_family(item_type) != "text":
        value_equality = f"{cast_from_text('requested.requested_text', item_type)} = known.item"
    return db.render_subquery(
        "transactions/item_lookup/matches",
        known_items=known_items,
        texts=texts,
        patterns=patterns,
        value_equality=value_equality,
        ignores_case=ignores_case,
    )


def match_items(
    db: Session,
    known_items: object,
    texts_by_option: Mapping[str, Sequence[str]],
    wildcards: Collection[str] = (),
    ignores_case: bool = False,
) -> ItemMatches:
    """Return the items that match each text of each option. In the options listed in `wildcards`, * is a wildcard."""
    patterns_by_key = {
        (option, text): _convert_to_like_pattern(text) if option in wildcards and "*" in text else None
        for option, texts in texts_by_option.items()
        for text in texts
    }
    if not patterns_by_key:
        return {}
    texts = quote_literal([text for _, text in patterns_by_key])
    patterns = quote_literal(list(patterns_by_key.values()))
    item_type = db.get_column_types(known_items)["item"]
    query = query_item_matches(db, known_items, item_type, texts, patterns, ignores_case)
    items_by_text = {
        (text, pattern): items
        for text, pattern, items in db.fetch_all("transactions/item_lookup/items_by_text", matches=query)
    }
    return {
        (option, text): items_by_text.get((text, pattern), []) for (option, text), pattern in patterns_by_key.items()
    }


def suggest_items(db: Session, known_items: object, text: str) -> str:
    """Return a sentence that suggests the items and labels most similar to `text`."""
    literal_text = text.replace("*", "")
    rows = db.fetch_all("transactions/item_lookup/similar_spellings", known_items=known_items, text=literal_text)
    return suggest_names(literal_text, [spelling for (spelling,) in rows])


def require_matches(db: Session, known_items: object, matches: ItemMatches) -> None:
    for (option, text), items in matches.items():
        if not items:
            raise AprioriError(
                f"{format_flag(option)} {text!r} matches no item. {suggest_items(db, known_items, text)}"
            )


def reject_shared_labels(matches: ItemMatches, options: Collection[str]) -> None:
    """Raise AprioriError if a text of one of `options` matches more than one item."""
    for (option, text), items in matches.items():
        if len(items) > 1 and option in options:
            item_list = ", ".join(items[:12]) + ", ..." * (len(items) > 12)
            raise AprioriError(
                f"{format_flag(option)} {text!r} is the label of several items: {item_list}. Name one of those."
            )
