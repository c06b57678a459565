"""The commands. Imports are lazy, so each loads only what it uses and `--help` is quick."""

import sys
from contextlib import ExitStack
from typing import Annotated, Any

import typer

import apriori_sql
from apriori_sql.cli.messages import print_stderr, print_stdout, show_progress
from apriori_sql.cli.questions import RestartCommand, ask_if_ambiguous
from apriori_sql.cli.registration import COMMANDS, HELP_SETTINGS, pop_options, register_command
from apriori_sql.cli.tables import ALL_DIGITS
from apriori_sql.options import analysis
from apriori_sql.options.analysis import LimitOptions, OutputOptions
from apriori_sql.options.comparing import CompareOptions
from apriori_sql.options.loading import LoadOptions
from apriori_sql.options.mining import MineOptions
lazy from apriori_sql.api.browsing import open_listing
lazy from apriori_sql.api.comparing import open_comparison
lazy from apriori_sql.api.explaining import open_evidence
lazy from apriori_sql.api.mining import mine_and_summarize
lazy from apriori_sql.api.output import open_query, open_run_list
lazy from apriori_sql.api.recommending import open_result_table
lazy from apriori_sql.cli.printing import (
    check_destination,
    choose_row_limit,
    print_explanation,
    print_listing,
    print_row_list,
    print_rows,
)

DatabaseArgument = Annotated[str, typer.Argument(metavar="DB", help="The DuckDB database file.", show_default=False)]
SourceArgument = Annotated[str | None, typer.Argument(metavar="[SOURCE]", help="A table or view.", show_default=False)]
FilesArgument = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="CSV, Parquet, JSON or Excel; - is standard input.")
]
SqlArgument = Annotated[str, typer.Argument(metavar="SQL", help="One or more statements.")]
ReportPathOption = Annotated[str, typer.Option("--output", metavar="FILE", help="The HTML file to write.")]

_EVALUATION_SCREEN_ROWS = 10


def create_app(command_name: str | None = None) -> typer.Typer:
    """Return the app with all commands, or with only `command_name`, which is faster to build."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    if command_name:
        COMMANDS[command_name](app)
        return app
    epilog = "\b\nTo start:\n  apriori-sql mine shop.duckdb --file sales.csv\n  apriori-sql bundles shop.duckdb"
    app.callback(no_args_is_help=True, context_settings=HELP_SETTINGS, epilog=epilog)(_handle_global_options)
    for register in COMMANDS.values():
        register(app)
    return app


def run_command() -> None:
    if len(sys.argv) > 1 and sys.argv[1] in COMMANDS:
        app, arguments, program = create_app(sys.argv[1]), sys.argv[2:], f"apriori-sql {sys.argv[1]}"
    else:
        app, arguments, program = create_app(), sys.argv[1:], "apriori-sql"
    try:
        # On Windows, Click would otherwise expand `--exclude "ba*"` into file names.
        app(arguments, program, windows_expand_args=False)
    except RestartCommand as restart:
        sys.argv[1:] = restart.arguments
        run_command()


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print_stdout(f"apriori-sql {apriori_sql.__version__}")
        raise typer.Exit


def _handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find frequent itemsets and association rules in a DuckDB database."""


@register_command(LoadOptions, examples=["shop.duckdb sales.csv", "shop.duckdb march.xlsx --append"])
def load(db: DatabaseArgument, files: FilesArgument, **options: Any) -> None:
    """Load files into a table of transactions."""
    with ask_if_ambiguous(files), show_progress():
        load_report = apriori_sql.load(db, files, **options)
    print_stdout(load_report)


@register_command(
    MineOptions,
    examples=[
        "shop.duckdb --file sales.csv",
        "shop.duckdb order_lines --transaction order_id --item sku --min-support 0.5%",
        "shop.duckdb order_lines --join products --label name --across category",
    ],
)
def mine(db: DatabaseArgument, source: SourceArgument = None, **options: Any) -> None:
    """Mine itemsets and rules from a table (default: transactions), a query or a file, and store them as tables."""
    with ask_if_ambiguous(options["file"] or ()), show_progress():
        run, summary = mine_and_summarize(db, source, MineOptions.parse(options))
    print_stderr(*run.notes)
    print_stdout(summary)


@register_command(
    CompareOptions,
    LimitOptions,
    OutputOptions,
    examples=[
        'logs.duckdb requests --layout table --target "status >= 500"',
        'shop.duckdb --file sales.csv --target "month(date) = 12"',
    ],
)
def compare(db: DatabaseArgument, source: SourceArgument = None, **options: Any) -> None:
    """Find the few itemsets that distinguish the transactions that meet --target from the others."""
    limit, output = _pop_output_options(options)
    with ExitStack() as stack:
        with ask_if_ambiguous(options["file"] or ()), show_progress():
            result, rows = stack.enter_context(open_comparison(db, source, CompareOptions.parse(options)))
        print_stderr(*result.notes)
        if output.format or output.output or limit is not None:
            print_stderr(result.summary())
            print_rows(rows, output, limit)
        else:
            print_stdout(result.summary())


@register_command(
    analysis.ItemsetListOptions,
    OutputOptions,
    examples=["shop.duckdb", "shop.duckdb --item pasta --output bundles.csv"],
)
def bundles(db: DatabaseArgument, **options: Any) -> None:
    """Show and export a run's bundles: itemsets whose pairs all co-occur more often than basket sizes explain."""
    _print_listing("bundles", db, options, items="labels")


@register_command(
    analysis.ListOptions, OutputOptions, examples=["shop.duckdb --item pasta", 'shop.duckdb --where "is_link"']
)
def pairs(db: DatabaseArgument, **options: Any) -> None:
    """Show and export a run's frequent pairs, with their lift adjusted for basket size."""
    _print_listing("pairs", db, options, item_a="label_a", item_b="label_b")


@register_command(
    analysis.RuleListOptions,
    OutputOptions,
    examples=["shop.duckdb --consequent milk --sort confidence", "shop.duckdb --output rules.csv"],
)
def rules(db: DatabaseArgument, **options: Any) -> None:
    """Show, filter, sort and export a run's rules."""
    _print_listing("rules", db, options, antecedent="antecedent_labels", consequent="consequent_labels")


@register_command(analysis.ItemsetListOptions, OutputOptions, examples=["shop.duckdb --item bread --min-size 2"])
def itemsets(db: DatabaseArgument, **options: Any) -> None:
    """Show, filter, sort and export a run's itemsets."""
    _print_listing("itemsets", db, options, items="items_labels")


@register_command(
    analysis.RelatedOptions,
    OutputOptions,
    examples=["shop.duckdb --item pasta", "shop.duckdb --per-item 5 --output related.csv"],
)
def related(db: DatabaseArgument, **options: Any) -> None:
    """Show and export each item's "frequently bought together" list, from a run mined with --related."""
    _print_listing("related", db, options, item="label", related_item="related_label")


def _print_listing(command: str, db: str, options: dict[str, Any], **label_columns: str) -> None:
    limit, output = _pop_output_options(options)
    with open_listing(db, command, options | {"limit": choose_row_limit(output, limit)}) as rows:
        print_stderr(*rows.notes)
        print_listing(rows, output, options.get("sort"), label_columns)


def _pop_output_options(options: dict[str, Any]) -> tuple[int | None, OutputOptions]:
    """Remove --limit and the output options from `options` and return them, leaving the library's options."""
    return pop_options(options, LimitOptions).limit, check_destination(pop_options(options, OutputOptions))


@register_command(
    LimitOptions, analysis.QueryOptions, OutputOptions, examples=['shop.duckdb "from apriori_rules where lift > 3"']
)
def query(db: DatabaseArgument, sql: SqlArgument, **options: Any) -> None:
    """Run SQL, and print the rows of its last statement."""
    limit, output = _pop_output_options(options)
    with open_query(db, sql, analysis.QueryOptions.parse(options)) as rows:
        if rows:
            print_rows(rows, output, limit, digits=ALL_DIGITS)


@register_command(
    analysis.ExplainOptions,
    OutputOptions,
    examples=["shop.duckdb --format markdown", "shop.duckdb --antecedent bread --consequent jam"],
)
def explain(db: DatabaseArgument, **options: Any) -> None:
    """Trace a run level by level, or explain why one rule is present or missing."""
    output = check_destination(pop_options(options, OutputOptions))
    print_explanation(apriori_sql.explain(db, **options), output)


@register_command(
    analysis.RecommendOptions,
    OutputOptions,
    examples=["shop.duckdb --basket bread --basket butter", "shop.duckdb --baskets carts --limit 3"],
)
def recommend(db: DatabaseArgument, **options: Any) -> None:
    """Recommend items for one basket, or for each basket of a table."""
    output = check_destination(pop_options(options, OutputOptions))
    if options["baskets"] is None:
        recommendations = apriori_sql.recommend(db, **options)
        print_row_list(recommendations, output)
        print_stderr(*recommendations.notes)
        return
    with show_progress():
        result = apriori_sql.recommend(db, **options)
    (print_stdout if output.effective_format == "table" else print_stderr)(result)
    if output.format or output.output:
        with open_result_table(db, result, pop_options(options, analysis.RunOptions)) as rows:
            print_rows(rows, output)


@register_command(
    analysis.EvidenceOptions,
    OutputOptions,
    examples=["shop.duckdb --antecedent bread --consequent butter", "shop.duckdb --rule 12 --only contradicts"],
)
def evidence(db: DatabaseArgument, **options: Any) -> None:
    """List the transactions that support or contradict an itemset or a rule."""
    limit, output = _pop_output_options(options)
    with open_evidence(db, **options) as rows:
        print_rows(rows, output, limit, digits=ALL_DIGITS)
        print_stderr(*rows.notes)


@register_command(
    analysis.EvaluateOptions, LimitOptions, OutputOptions, examples=['shop.duckdb april --value "quantity * price"']
)
def evaluate(db: DatabaseArgument, source: SourceArgument = None, **options: Any) -> None:
    """Count a run's rules on other transactions, and store the result in NAME_evaluation."""
    limit, output = _pop_output_options(options)
    with show_progress():
        result = apriori_sql.evaluate(db, source, **options)
    (print_stdout if output.is_on_screen else print_stderr)(result)
    limit = _EVALUATION_SCREEN_ROWS if output.is_on_screen and limit is None else limit
    run_options = pop_options(options, analysis.RunOptions)
    with open_result_table(db, result, run_options, limit if output.is_on_screen else None) as rows:
        print_rows(rows, output, limit)


@register_command(analysis.ReportOptions, examples=["shop.duckdb --output report.html"])
def report(db: DatabaseArgument, output: ReportPathOption, **options: Any) -> None:
    """Write a run as one HTML page that works offline."""
    print_stderr(f"Wrote {apriori_sql.report(db, output, **options)}.")


@register_command(LimitOptions, OutputOptions, examples=["shop.duckdb"])
def runs(db: DatabaseArgument, **options: Any) -> None:
    """List the runs and comparisons in a database."""
    limit, output = _pop_output_options(options)
    with open_run_list(db, is_brief=output.effective_format == "table") as rows:
        print_rows(rows, output, limit)


@register_command(examples=["shop.duckdb --name weekly"])
def drop(
    db: DatabaseArgument, name: Annotated[str, typer.Option("--name", metavar="NAME", help="The run to remove.")]
) -> None:
    """Remove a run or a comparison, and its tables."""
    apriori_sql.drop(db, name)
    print_stdout(f"Dropped the run {name}.")
