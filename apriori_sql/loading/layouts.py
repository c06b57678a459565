"""Convert parsed rows of any layout to long rows: (key_0, key_1, ..., passthrough_0, passthrough_1, ..., item)."""

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.loading.bins import CutPoints, list_column_bins
from apriori_sql.loading.header import has_names_as_values
from apriori_sql.loading.patterns import (
    FALSE_VALUES,
    ITEM_WITH_QUANTITY_PATTERN,
    LIST_PATTERN,
    MISSING_NUMBERS,
    TRUE_VALUES,
)
from apriori_sql.loading.plan import LayoutPlan
from apriori_sql.loading.sources import ParsedFile

# A repeated header is matched on its key columns, and on this many passthrough columns and item columns.
_HEADER_MATCH_COLUMNS = 8


def create_ordered_table(db: Session, name: str, rows: object, error_context: str = "") -> SqlRelation:
    """Copy `rows` to a temporary table, preserving their order."""
    return db.create_temp_object("table", name, render_ordered_query(db, rows), error_context)


def render_ordered_query(db: Session, rows: object) -> str:
    preserves_order = db.fetch_scalar("select current_setting('preserve_insertion_order')")
    return db.render_sql("loading/ordered_rows", rows=rows, preserves_order=preserves_order)


def build_long_rows(
    db: Session,
    parsed_file: ParsedFile,
    passthrough_aliases: dict[int, str],
    first_id: int = 1,
    cut_points: CutPoints | None = None,
    cleans_values: bool = True,
) -> SqlRelation:
    """Return one row per item of a transaction, or raise for the first invalid cell.

    `passthrough_aliases` maps column indexes to SQL aliases. Generated transaction ids start at `first_id`.
    """
    plan = parsed_file.plan
    if plan.layout == "long" and plan.key_indexes and not (_has_list_type(parsed_file) or plan.item_separator):
        data_rows = _build_data_rows(db, parsed_file, passthrough_aliases, first_id, cleans_values)
        return db.render_subquery("loading/long_rows", data_rows=data_rows, padding=plan.padding)
    baskets = query_baskets(db, parsed_file, passthrough_aliases, first_id, cut_points or {}, cleans_values)
    baskets = create_ordered_table(db, "baskets", baskets, f"Cannot read {parsed_file.display_name}")
    check_baskets(db, parsed_file, baskets)
    long_rows = db.render_subquery("loading/unnest_baskets", baskets=baskets)
    if parsed_file.text and parsed_file.format_name == "SPMF":
        lines = db.render_subquery("loading/text_lines", file=parsed_file.text.reader_settings, skip=0, is_spmf=False)
        return db.create_table("loading/spmf_names", long_rows=long_rows, lines=lines)
    return long_rows


def _has_list_type(parsed_file: ParsedFile) -> bool:
    plan = parsed_file.plan
    return plan.layout in ("long", "basket") and parsed_file.profile.fields[plan.item_indexes[0]].type.endswith("]")


def query_baskets(
    db: Session,
    parsed_file: ParsedFile,
    passthrough_aliases: dict[int, str],
    first_id: int,
    cut_points: CutPoints,
    cleans_values: bool,
) -> SqlRelation:
    """Return a query for each data row's `items`, and for its first invalid cell."""
    plan, profile = parsed_file.plan, parsed_file.profile
    data_rows = _build_data_rows(db, parsed_file, passthrough_aliases, first_id, cleans_values)
    names = [profile.names[index] for index in plan.all_item_indexes]
    if plan.layout == "onehot":
        return db.render_subquery(
            "loading/onehot_baskets",
            data_rows=data_rows,
            names=names,
            indicator_count=len(plan.item_indexes),
            false_values=(*FALSE_VALUES, (plan.padding or "").lower()),
            true_values=(*TRUE_VALUES, (plan.true_value or "1").lower()),
        )
    if plan.layout == "table":
        return db.render_subquery(
            "loading/table_baskets",
            data_rows=data_rows,
            names=names,
            bins=list_column_bins(parsed_file, cut_points),
            missing_numbers=MISSING_NUMBERS,
            padding=plan.padding,
        )
    return db.render_subquery(
        "loading/list_baskets",
        data_rows=data_rows,
        plan=plan,
        has_list_type=_has_list_type(parsed_file),
        is_padding_inferred=bool(plan.padding)
        and not (profile.options.padding or has_names_as_values(profile.sample.header or [], profile.sample.rows)),
        cleans_values=cleans_values,
        list_pattern=LIST_PATTERN,
        quantity_pattern=ITEM_WITH_QUANTITY_PATTERN,
    )


def check_baskets(db: Session, parsed_file: ParsedFile, baskets: SqlRelation) -> None:
    """Raise AprioriError for the first invalid cell of `baskets`, which is from `query_baskets`."""
    plan, profile = parsed_file.plan, parsed_file.profile
    names = [profile.names[index] for index in plan.all_item_indexes]
    for row_number, position, cell in db.fetch_all("loading/first_invalid_cell", baskets=baskets):
        # A malformed row takes precedence over an invalid cell.
        parsed_file.check_rows()
        cause, remedy = _describe_invalid_cell(plan)
        column = f" under {names[position - 1]!r}" if profile.sample.header and position <= len(names) else ""
        raise parsed_file.make_cell_error(row_number, cell, f"{cell[:80]!r}{column} {cause}", remedy)


def _describe_invalid_cell(plan: LayoutPlan) -> tuple[str, str]:
    """Return the cause and the remedy. Each plan has only one type of invalid cell."""
    if plan.layout == "onehot":
        return "is neither a yes, a no nor a quantity", "Fix it, or name the item columns with --column."
    if plan.layout == "table":
        return "is not a number, so it has no bin", "Fix it, or omit that --bin or --cut."
    if plan.item_separator == "list":
        return "is not a whole, flat list", "Fix it, or give another --item-separator."
    return (
        "was inferred to be padding from the sampled rows, but here it precedes an item",
        f"Add --padding {plan.padding} to ignore it everywhere, or --padding none to load it as an item.",
    )


def _build_data_rows(
    db: Session, parsed_file: ParsedFile, passthrough_aliases: dict[int, str], first_id: int, cleans_values: bool
) -> SqlRelation:
    """Return the key, passthrough columns and item cells of each row that is not blank, a header or the footer."""
    plan, rows, is_text = parsed_file.plan, parsed_file.rows, parsed_file.text is not None
    # Do not filter ARFF: a row in which every value is missing is an empty transaction.
    if is_text and parsed_file.format_name != "ARFF":
        rows = db.render_subquery(
            "loading/filter_rows",
            parsed_rows=rows,
            first_index=(plan.key_indexes or plan.item_indexes)[0],
            excluded_rows=_list_excluded_rows(parsed_file),
        )
    if plan.fill_down_indexes:
        rows = db.render_subquery(
            "loading/fill_down",
            parsed_rows=rows,
            column_indexes=plan.fill_down_indexes,
            key_indexes=plan.key_indexes,
            is_text=is_text,
        )
    columns = parsed_file.profile.fields
    has_mixed_types = plan.layout == "basket" and len({columns[index].type for index in plan.item_indexes}) > 1
    float_indexes = [column.index for column in columns if column.type in ("DOUBLE", "FLOAT")]
    return db.render_subquery(
        "loading/data_rows",
        parsed_rows=rows,
        plan=plan,
        passthrough_aliases=passthrough_aliases,
        first_id=first_id,
        is_text=is_text,
        casts_to_text=has_mixed_types or plan.layout in ("onehot", "table"),
        item_positions=[index + 1 for index in plan.all_item_indexes],
        float_indexes=float_indexes if cleans_values or has_mixed_types else [],
    )


def _list_excluded_rows(parsed_file: ParsedFile) -> list[dict[int, str]]:
    """Return {column index: text} for the footer, and for the header, which concatenated files repeat."""
    plan, profile = parsed_file.plan, parsed_file.profile
    excluded_rows = [dict([profile.sample.footer])] if profile.sample.footer else []
    indexes = (
        *plan.key_indexes,
        *plan.passthrough_indexes[:_HEADER_MATCH_COLUMNS],
        *plan.item_indexes[:_HEADER_MATCH_COLUMNS],
    )
    header = {index: name for index in indexes if (name := profile.fields[index].header)}
    could_be_data = (
        len(header) <= 1
        or all(map(str.isdigit, header.values()))
        or (plan.layout == "table" and not plan.key_indexes)
        or has_names_as_values(profile.sample.header or [], profile.sample.rows)
    )
    if not could_be_data:
        excluded_rows.append(header)
    return excluded_rows
