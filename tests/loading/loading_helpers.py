"""What the tests of loading share."""

import pytest

import apriori_sql
from apriori_sql.loading.errors import AmbiguousError

# Items that a careless reader would alter.
WORDS = ["milk", "bread", "nuts, salted", '6" pan', "thé", "007", "1.10", "NA", "null", "#12", "it's", "a;b"]


def fetch_baskets(con):
    rows = con.sql("select list_distinct(list(item::varchar)) from transactions group by transaction_id")
    return sorted(sorted(items) for (items,) in rows.fetchall())


def format_baskets(con):
    return " ".join("".join(basket) or "-" for basket in fetch_baskets(con))


def parse_cli_options(options):
    """Convert the command-line options of a suggestion to keywords of `load`."""
    parsed, arguments = {}, iter(options)
    for word in arguments:
        name = word.removeprefix("--").replace("-", "_")
        if name in ("header", "no_header"):
            parsed["header"] = name == "header"
        elif name in ("transaction", "column"):
            parsed.setdefault(name, []).append(next(arguments))
        else:
            parsed[name] = next(arguments)
    return parsed


def load_each_suggestion(con, path):
    """Return the baskets that each suggested command for this ambiguous file loads."""
    with pytest.raises(AmbiguousError) as question:
        apriori_sql.load(con, path, replace=True)
    results = []
    for _, options in question.value.suggestions:
        apriori_sql.load(con, path, replace=True, **parse_cli_options(options))
        results.append(fetch_baskets(con))
    return results
