"""Build the suggestions of an AmbiguousError. Each is previewed by parsing the file with the suggested options."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError
from apriori_sql.formatting import format_count
from apriori_sql.loading.detection.conditions import Reading
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.errors import Suggestion, make_no_items_error
from apriori_sql.loading.layouts import build_long_rows
from apriori_sql.loading.plan import NAMED_SEPARATORS, NONE_OPTION, LayoutPlan
from apriori_sql.loading.report import describe_columns, fetch_first_baskets, format_names
from apriori_sql.loading.sources import ParsedFile
from apriori_sql.options.base import format_flag
from apriori_sql.options.loading import ReadOptions

# As many as fit on one screen.
_MAX_SUGGESTIONS = 8
# A reading that fails more conditions than this, beyond those of the best reading, is not worth listing.
_MAX_EXTRA_FAILURES = 3
# Each suggestion is previewed on this many cells, so that a question about a large file is quick.
_PREVIEW_CELLS = 200_000


def suggest_options(
    db: Session,
    readings: list[Reading[Any]],
    user_options: ReadOptions,
    parse_with_options: Callable[[ReadOptions], ParsedFile],
) -> list[Suggestion]:
    """Return suggestions for `readings`, which are sorted best first. Omit any that repeats an earlier result."""
    suggestions: dict[object, Suggestion] = {}
    errors = []
    for reading in order_suggestions(readings)[: 2 * _MAX_SUGGESTIONS]:
        if len(suggestions) == _MAX_SUGGESTIONS:
            break
        profile, plan = reading.profile, reading.plan
        competing_plans = [other.plan for other in readings if other.profile is profile]
        options = {
            name: value
            for name, value in derive_options(profile, plan, competing_plans).items()
            if value != () and name not in user_options.get_non_defaults()
        }
        try:
            fingerprint, description = _preview_baskets(db, parse_with_options(replace(user_options, **options)))
            suggestions.setdefault(fingerprint, (description, list(format_arguments(options))))
        except AprioriError as error:
            errors.append(error)
    if not suggestions:
        raise errors[0]
    return list(suggestions.values())


def order_suggestions(readings: list[Reading[Any]]) -> list[Reading[Any]]:
    """Return those of the sorted `readings` that are worth listing, in an order that varies the layout and the key."""
    # Each profile is one choice of delimiter and header.
    best_readings = {reading.profile: reading for reading in reversed(readings)}
    similar_counts, ranks = Counter[object](), []
    for reading in readings:
        profile, plan = reading.profile, reading.plan
        extra_failure_count = reading.failure_count - best_readings[profile].failure_count
        similarity_key = profile, plan.layout, tuple(plan.key_indexes)
        # Each earlier reading that differs only in its items counts as one more failure.
        if (distance := extra_failure_count + similar_counts[similarity_key]) <= _MAX_EXTRA_FAILURES:
            ranks.append(((reading is not best_readings[profile], distance), reading))
        similar_counts[similarity_key] += 1
    return [reading for _, reading in sorted(ranks, key=lambda pair: pair[0])]


def derive_options(profile: SampleProfile, plan: LayoutPlan, competing_plans: list[LayoutPlan]) -> dict[str, Any]:
    """Return the options that select `plan` from `competing_plans`. An empty tuple marks an unneeded option."""
    options: dict[str, Any] = {**profile.sample.options, "layout": plan.layout}
    same_layout_plans = [other for other in competing_plans if other.layout == plan.layout]
    if not profile.sample.header and plan.layout in ("onehot", "table"):
        options["header"] = False
    could_have_key = profile.row_key or any(other.key_indexes for other in same_layout_plans)
    key_references = tuple(map(profile.format_column_reference, plan.key_indexes))
    options["transaction"] = key_references or ((NONE_OPTION,) if could_have_key else ())
    first_item = profile.format_column_reference(plan.item_indexes[0])
    if plan.layout == "long":
        options["item"] = first_item
    elif plan.is_open_ended:
        options["column"] = (f"{first_item}..",) if plan.has_gap_before_items else ()
    elif plan.layout != "table":
        options["column"] = tuple(_format_column_ranges(profile, sorted(plan.all_item_indexes)))
    could_split_items = any(
        other.item_separator and other.item_indexes[0] in plan.item_indexes for other in competing_plans
    )
    if plan.layout in ("long", "basket") and (plan.item_separator or could_split_items):
        names = (name for name, separator in NAMED_SEPARATORS.items() if separator == plan.item_separator)
        options["item_separator"] = next(names, plan.item_separator or NONE_OPTION)
    if (plan.true_value and plan.padding) or len({other.padding for other in same_layout_plans}) > 1:
        options["padding"] = plan.padding or NONE_OPTION
    return options


def _format_column_ranges(profile: SampleProfile, indexes: list[int]) -> Iterator[str]:
    """Yield --column values for the sorted `indexes`, with FIRST..LAST for three or more consecutive columns."""
    for _, consecutive in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]):
        references = [profile.format_column_reference(index) for _, index in consecutive]
        yield from references if len(references) < 3 else [f"{references[0]}..{references[-1]}"]


def format_arguments(options: dict[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, bool):
            yield format_flag(name if value else f"no_{name}")
        else:
            for element in value if isinstance(value, tuple) else [value]:
                yield from (format_flag(name), str(element))


def _preview_baskets(db: Session, parsed_file: ParsedFile) -> tuple[object, str]:
    """Convert the first rows to baskets. Return a hashable fingerprint of the result, and its description."""
    max_rows = _PREVIEW_CELLS // len(parsed_file.profile.names) + 100
    key_length = len(parsed_file.plan.key_indexes)
    with db.temp_table_scope():
        first_rows = db.create_table("loading/first_rows", parsed_rows=parsed_file.rows, max_rows=max_rows)
        long_rows = build_long_rows(db, replace(parsed_file, rows=first_rows), {})
        rows = db.create_table("loading/preview_rows", long_rows=long_rows, key_length=max(key_length, 1))
        _, transaction_count, item_count, *_ = db.fetch_one(
            "loading/totals", rows=rows, quantity_column=None, merges_case=parsed_file.profile.options.case != "keep"
        )
        baskets = [basket for _, basket in fetch_first_baskets(db, rows)]
    if not item_count:
        raise make_no_items_error(parsed_file.display_name)
    is_truncated = first_rows.row_count == max_rows
    counts = f"{format_count(transaction_count, 'transaction')} and {format_count(item_count, 'distinct item')}"
    if is_truncated:
        counts += f" in the first {max_rows:,} rows"
    examples = " and ".join(f"{{{format_names(basket)}}}" for basket in baskets[:2])
    description = (
        f"The {parsed_file.plan.layout} layout. {describe_columns(parsed_file)}\n  {counts}, starting with {examples}:"
    )
    # Keys of different lengths can give the same transactions in the preview, and different ones after it.
    return (counts, rows.row_count, repr(baskets), key_length if is_truncated else 0), description
