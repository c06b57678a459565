"""Render the report of a run or a comparison: one HTML page with inline CSS, JavaScript and data."""

from fractions import Fraction
from pathlib import Path, PureWindowsPath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from apriori_sql.options.base import format_flag
from apriori_sql.options.mining import ALLOWED_OPTIONS, MineOptions, SourceOptions
from apriori_sql.reporting.contents import collect_contents
from apriori_sql.store.comparison import StoredComparison
from apriori_sql.store.records import RunRecord
from apriori_sql.store.stored_run import StoredRun

_PAGE_DIRECTORY = Path(__file__).parent / "page"
# These are concatenated into one module, so they share a scope and their top-level statements run in this order.
_RUN_SCRIPT_NAMES = (
    "format",
    "dom",
    "data",
    "view-state",
    "scroll",
    "search",
    "findings",
    "overview",
    "rules",
    "related",
    "items",
    "network",
    "scatter",
    "main",
)
_COMPARISON_SCRIPT_NAMES = ("format", "dom", "comparison")
# The page states the first four in sentences, and the others do not affect the results.
_UNLISTED_OPTIONS = (
    "target",
    "min_support",
    "min_count",
    "min_confidence",
    "name",
    "delimiter",
    "encoding",
    "memory_limit",
    "threads",
)
# The options that restrict which items have a list of related items, or which items a list contains.
_LIST_FILTER_OPTIONS = ("exclude", "across", "antecedent_from", "consequent_from", "consequent_has")


def render_run_page(run: StoredRun) -> str:
    record, options = run.record, run.options
    metadata = {
        "groupColumns": record.by,
        "maxBundles": options.max_bundles,
        "excludedItems": options.exclude,
        "itemFilterOptions": _list_item_filters(options),
        "hasCustomers": options.customer is not None,
        "hasValue": options.value is not None,
        "across": options.across,
        "hasTaxonomy": record.has_taxonomy,
        "minConfidence": options.min_confidence.as_integer_ratio()
        if options.rules and not options.is_related_only
        else None,
        "missingPairsReason": run.missing_pairs_reason,
        "hasPairBlockingOption": bool(options.pair_blocking_option),
        "hasRelated": options.related,
        "isRelatedOnly": options.is_related_only,
        "listFilterOptions": [format_flag(name) for name in _LIST_FILTER_OPTIONS if getattr(options, name)],
    }
    return _render_page("run.html", _RUN_SCRIPT_NAMES, record, options, data=metadata | collect_contents(run))


def render_comparison_page(comparison: StoredComparison) -> str:
    options, sizes = comparison.options, comparison.sizes
    columns = "labels, target_count, other_count, cumulative_coverage"
    rows = comparison.db.fetch_sql(f"select {columns} from {comparison.get_table('contrasts')} order by rank")
    data = {
        "targetSize": sizes.target,
        "otherSize": sizes.other,
        "hasReachedLimit": sizes.has_reached_limit,
        "minSupport": float(options.min_support),
        "maxSize": options.max_size,
        "weight": options.weight,
        "contrasts": rows,
    }
    return _render_page(
        "comparison.html", _COMPARISON_SCRIPT_NAMES, comparison.record, options, data=data, target=options.target
    )


def _render_page(
    template: str, script_names: tuple[str, ...], record: RunRecord, options: SourceOptions, **inputs: Any
) -> str:
    """Render `template`, which extends `page.html`."""
    environment = Environment(
        loader=FileSystemLoader(_PAGE_DIRECTORY), undefined=StrictUndefined, autoescape=True, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    non_defaults = options.get_non_defaults()
    return environment.get_template(template).render(
        record=record,
        source_name=_format_source_name(record),
        notes=_strip_directories(record, " ".join(record.notes)),
        options=[_format_option(name, value) for name, value in non_defaults.items() if name not in _UNLISTED_OPTIONS],
        style=_read_asset("page.css"),
        script="\n".join(_read_asset(f"{name}.js") for name in script_names),
        **inputs,
    )


def _read_asset(file_name: str) -> str:
    return (_PAGE_DIRECTORY / file_name).read_text(encoding="utf-8")


def _get_base_name(path: str | Path) -> str:
    # PureWindowsPath splits at both forward slashes and backslashes.
    return PureWindowsPath(path).name


def _format_source_name(record: RunRecord) -> str:
    """Return the name of the run's source without directories or query text, because reports are shared."""
    if record.origin.get("kind") == "query" or record.origin.get("is_query"):
        return "a query"
    return ", ".join(map(_get_base_name, record.source.split(", ")))


def _list_item_filters(options: MineOptions) -> list[str]:
    """Return the flags of the options that can exclude a frequent item from the run."""
    flags = ["--exclude"] if options.exclude else []
    # With only one of --antecedent-from and --consequent-from, any item can still occur on the other side.
    if all(getattr(options, name) for name in ALLOWED_OPTIONS):
        flags += map(format_flag, ALLOWED_OPTIONS)
    return flags


def _strip_directories(record: RunRecord, text: str) -> str:
    """Return `text` with the path of each joined Spark source replaced by its base name."""
    for join in record.origin.get("joins", ()):
        text = text.replace(join["shown"], _get_base_name(join["shown"]))
    return text


def _format_option(name: str, value: Any) -> str:
    """Return the option in command-line syntax, with a path replaced by its base name."""
    if isinstance(value, bool):
        return format_flag(name if value else f"no_{name}")
    if isinstance(value, tuple):
        return " ".join(_format_option(name, element) for element in value)
    if name in ("join", "taxonomy"):
        value = _get_base_name(value)
    elif isinstance(value, Fraction):
        value = f"{float(value):g}"
    return f"{format_flag(name)} {value}"
