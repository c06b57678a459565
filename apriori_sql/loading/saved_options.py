"""Reuse the detected options for files that have the same header, within one load and across appends."""

from dataclasses import replace
from hashlib import sha256
from typing import Any

from apriori_sql.loading.detection.columns import drop_blank_cells
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.header import HEADER_SEARCH_ROWS
from apriori_sql.loading.plan import NONE_OPTION, Cells, LayoutPlan, Sample
from apriori_sql.options.loading import ReadOptions

# Read options by header hash. They are stored in the table's comment, under the key "readings".
type SavedOptions = dict[str, dict[str, Any]]


def _hash_header(header: Cells) -> str:
    return sha256(repr(sorted(name.casefold() for name in drop_blank_cells(header))).encode()).hexdigest()[:16]


def apply_saved_options(saved_options: SavedOptions, sample: Sample, options: ReadOptions) -> ReadOptions:
    """Return `options`, with unset values taken from an earlier file with this header, unless the layouts differ."""
    hashes = map(_hash_header, [sample.header] if sample.header else sample.rows[:HEADER_SEARCH_ROWS])
    saved = next((saved_options[header_hash] for header_hash in hashes if header_hash in saved_options), None)
    if saved is None or options.layout not in (None, saved["layout"]):
        return options
    if (options.item and saved["layout"] != "long") or (options.column and saved["layout"] == "long"):
        return options
    explicit = {name: getattr(options, name) for name in options.get_non_defaults()}
    return replace(options, **ReadOptions.parse(saved).get_non_defaults() | explicit)


def save_options(saved_options: SavedOptions, profile: SampleProfile, plan: LayoutPlan) -> None:
    """Add the options that reproduce `plan` to `saved_options`, if the file has a header."""
    if not profile.sample.header:
        return
    if not plan.is_open_ended:
        item_columns = list(map(profile.format_column_reference, plan.all_item_indexes))
    elif plan.has_gap_before_items:
        item_columns = [f"{profile.format_column_reference(plan.item_indexes[0])}.."]
    else:
        # By default, the items are all cells after the key.
        item_columns = []
    saved_options[_hash_header(profile.sample.header)] = {
        "layout": plan.layout,
        "header": True,
        "transaction": list(map(profile.format_column_reference, plan.key_indexes)) or [NONE_OPTION],
        "item_separator": profile.options.item_separator or plan.item_separator,
        "padding": profile.options.padding or plan.padding,
        **({"item": item_columns[0]} if plan.layout == "long" else {"column": item_columns}),
    }
