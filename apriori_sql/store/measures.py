"""The interest measures, parsed from `sql/store/measures/formulas.sql`."""

import re

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.templates import TEMPLATE_DIRECTORY

_FORMULAS_SQL = (TEMPLATE_DIRECTORY / "store/measures/formulas.sql").read_text(encoding="utf-8")
_FISHER_SQL = (TEMPLATE_DIRECTORY / "store/measures/fisher.sql").read_text(encoding="utf-8")

# Each measure is a comment line with its meaning, followed by `FORMULA as NAME`.
_DECLARATIONS = re.findall(r"^    -- (.+)\n    (.+) as (\w+),?$", _FORMULAS_SQL, re.MULTILINE)
DESCRIPTIONS = frozendict({name: meaning for meaning, _, name in _DECLARATIONS})
FORMULAS = frozendict({name: formula for _, formula, name in _DECLARATIONS})
# The templates add these columns temporarily, so a --by column cannot have one of these names.
WORKING_COLUMNS = frozenset(re.findall(r" as (_\w+)", _FORMULAS_SQL + _FISHER_SQL))


def add_p_value(db: Session, rules: object) -> SqlRelation:
    """Return a query that adds Fisher's `p_value` to `rules`, which has the four counts that `fisher.sql` lists."""
    return db.render_subquery("store/measures/fisher", rules=rules)


def add_measures(db: Session, rules: object) -> SqlRelation:
    """Return a query that adds every measure to `rules`, which has the columns that `add_p_value` returns."""
    return db.render_subquery("store/measures/formulas", rules=rules)
