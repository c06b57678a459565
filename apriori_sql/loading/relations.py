"""Apply the loader's layouts and type inference to inputs of a run that are not stored."""

from collections.abc import Sequence
from dataclasses import fields

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.values import replace_blank_with_null
from apriori_sql.loading.bins import ColumnBins, compute_cut_points, list_column_bins
from apriori_sql.loading.cleaning import CombinedRows, assign_passthrough_aliases
from apriori_sql.loading.columns import Column
from apriori_sql.loading.detection.selection import detect_layout
from apriori_sql.loading.layouts import build_long_rows, check_baskets, create_ordered_table, query_baskets
from apriori_sql.loading.plan import NONE_OPTION
from apriori_sql.loading.saved_options import SavedOptions
from apriori_sql.loading.sources import ParsedFile, TypedSource, open_files
from apriori_sql.loading.staging import stage_rows
from apriori_sql.options.loading import LayoutOptions, ReadOptions
from apriori_sql.options.types import AnyPath


def parse_relation(
    db: Session, rows: SqlRelation, display_name: str, options: LayoutOptions, passthrough_names: Sequence[str]
) -> ParsedFile:
    """Choose the item columns of a one-hot, categorical or padded table. Its values are not cleaned.

    The columns in `passthrough_names`, such as those of --by, never become items.
    """
    layout_options = {field.name: getattr(options, field.name) for field in fields(LayoutOptions)}
    if options.column and not options.transaction:
        layout_options["transaction"] = (NONE_OPTION,)
    read_options = ReadOptions(**layout_options, padding=NONE_OPTION, item_separator=NONE_OPTION)
    parsed_file = detect_layout(db, TypedSource(db, rows, display_name, cleans_values=False), read_options, {})
    parsed_file.select_item_columns(passthrough_names)
    return parsed_file


def list_record_bins(db: Session, parsed_file: ParsedFile, options: LayoutOptions) -> list[ColumnBins]:
    """Return the bins of a relation in the table layout, or raise for a cell that fits none."""
    cut_points = compute_cut_points(db, [parsed_file], options, {})
    if cut_points:
        check_baskets(db, parsed_file, query_baskets(db, parsed_file, {}, 1, cut_points, cleans_values=False))
    return list_column_bins(parsed_file, cut_points)


def reshape_to_long(db: Session, parsed_file: ParsedFile, options: LayoutOptions) -> SqlRelation:
    """Return the result of `parse_relation` as long rows, with its passthrough columns."""
    plan = parsed_file.plan
    columns_by_name: dict[bytes, Column] = {}
    aliases = assign_passthrough_aliases(parsed_file, columns_by_name)
    cut_points = compute_cut_points(db, [parsed_file], options, {})
    long_rows = build_long_rows(db, parsed_file, aliases, cut_points=cut_points, cleans_values=False)
    db.notes += plan.notes
    key_aliases = [f"key_{index}" for index in range(max(len(plan.key_indexes), 1))]
    types = db.get_column_types(long_rows)
    return db.render_subquery(
        "loading/reshaped_rows",
        long_rows=long_rows,
        key_expressions={alias: replace_blank_with_null(alias, types[alias]) for alias in key_aliases},
        passthrough_columns=list(columns_by_name.values()),
    )


def read_table(db: Session, path: AnyPath) -> SqlRelation:
    """Read a file that is not transactions, such as a taxonomy, into a typed table with its header's column names."""
    # In the table layout with one item column, each row gives one long row, and every column is a passthrough column.
    options = ReadOptions(layout="table", column=("1",), transaction=(NONE_OPTION,), header=True)
    sources, _ = open_files(db, path, options)
    saved_options: SavedOptions = {}
    combined = CombinedRows(
        db, [detect_layout(db, source, options, saved_options) for source in sources], options, None
    )
    stage_rows(db, combined, table := db.reserve_name("loaded"))
    parsed_file = combined.parsed_files[0]
    names = [parsed_file.profile.names[index] for index in parsed_file.plan.passthrough_indexes]
    columns = list(zip(combined.passthrough_columns, names, strict=True))
    return create_ordered_table(
        db, "file", db.render_subquery("loading/passthrough_columns", rows=table, columns=columns)
    )
