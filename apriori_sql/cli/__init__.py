"""The command line: it parses arguments, calls the library and prints the results."""

import gc
import sys
from io import TextIOWrapper

lazy from apriori_sql.cli.commands import run_command

# Imports made by these packages become lazy, since a command uses few of them. Other packages may import for side
# effects, so their imports stay eager.
_LAZY_PACKAGES = sys.stdlib_module_names | {"apriori_sql", "duckdb", "jinja2", "typer"}


def main() -> None:
    sys.set_lazy_imports_filter(lambda importer, *_: str(importer).partition(".")[0] in _LAZY_PACKAGES)
    sys.set_lazy_imports("all")
    # Imports create many objects and no garbage, so garbage collection would only slow down startup and exit.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        run_command()
    finally:
        gc.freeze()
