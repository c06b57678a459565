"""Rejects a connection whose settings or macros would change what the SQL in `sql/` computes."""

import re
from pathlib import Path

from apriori_sql.db.catalog import Catalog
from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session
from apriori_sql.db.templates import TEMPLATE_DIRECTORY
from apriori_sql.errors import AprioriError

# The accepted values of each setting that can change a result. tests/ checks that the other settings cannot.
ACCEPTED_SETTINGS = frozendict(
    default_collation=("",),
    default_null_order=("nulls_last",),
    default_order=("asc", "ascending"),
    dialect_compatibility_mode=("none",),
    ieee_floating_point_ops=("true",),
    integer_division=("false",),
    preserve_identifier_case=("preserve_case",),
)
# DuckDB's parser rewrites syntax such as `[a, b]`, `x[1]` and `count(*)` into calls of these functions.
_IMPLICIT_FUNCTIONS = "array_extract array_slice contains count_star like_escape list_value row struct_pack"


def open_catalog(db: Session) -> Catalog:
    """Return the connection's catalog, after checking that its settings and macros cannot change a result."""
    check_settings(db)
    catalog = Catalog(db)
    check_macros(catalog)
    return catalog


def check_settings(db: Session) -> None:
    """Raise AprioriError, with the statements that reset them, if any of ACCEPTED_SETTINGS has another value."""
    (values,) = db.fetch_sql(
        "select " + ", ".join(f"system.main.current_setting('{name}')" for name in ACCEPTED_SETTINGS)
    )
    current = dict(zip(ACCEPTED_SETTINGS, values, strict=True))
    if changed := [name for name, value in current.items() if str(value).lower() not in ACCEPTED_SETTINGS[name]]:
        # A setting may have been changed in either scope, and RESET with no scope resets only one.
        resets = "; ".join(f"RESET {scope} {name}" for name in changed for scope in ("SESSION", "GLOBAL"))
        raise AprioriError(f"This connection's settings would change the results. First run: {resets}")


def check_macros(catalog: Catalog) -> None:
    """Raise AprioriError if a user's macro on the search path shadows a built-in function that the templates call."""
    visible_names = {
        normalize_identifier(macro.name.name): macro.name
        for macro in catalog.macros
        if catalog.is_on_search_path(macro.name) and "[apriori-sql: " not in macro.comment
    }
    if not visible_names:
        return
    builtins = catalog.db.fetch_sql("select function_name, macro_definition from duckdb_functions() where internal")
    shadowed = visible_names.keys() & {normalize_identifier(name) for name, _ in builtins}
    for name in sorted(shadowed & _list_called_functions(builtins) if shadowed else ()):
        raise AprioriError(
            f"The macro {visible_names[name].display_name} shadows a DuckDB function that apriori-sql calls, "
            "and would change the results. Rename the macro, or move it to a schema outside the search path."
        )


def _list_called_functions(builtins: list[tuple[str, str | None]]) -> set[bytes]:
    """Return the operators, and the functions that our SQL calls, directly or through a built-in macro."""
    files = [*TEMPLATE_DIRECTORY.rglob("*.sql"), *Path(__file__).parent.parent.rglob("*.py")]
    names = {*_IMPLICIT_FUNCTIONS.split(), *(name for name, _ in builtins if not name.isidentifier())}
    texts = [file.read_text(encoding="utf-8") for file in files]
    while called := set(re.findall(r'(\w+)"?\(', " ".join(texts))) - names:
        names |= called
        texts = [definition for name, definition in builtins if definition and name in called]
    return set(map(normalize_identifier, names))
