"""Miner adapters: each reads the DuckDB table `transactions` and writes `apriori_itemsets` and `apriori_rules`."""

from dataclasses import dataclass
from functools import partial

import duckdb

import apriori_sql

# Peers compare confidences as floats, and would lose the rules that are exactly at the threshold.
CONFIDENCE_EPSILON = 1e-10


@dataclass(frozen=True)
class Workload:
    dataset: str
    min_count: int
    # None mines itemsets only.
    min_confidence: float | None
    max_consequent: int | None = 1


def mine_with_apriori_sql(con: duckdb.DuckDBPyConnection, workload: Workload) -> None:
    rule_options = {
        "min_confidence": workload.min_confidence,
        "max_consequent": workload.max_consequent,
        "rules": bool(workload.min_confidence),
    }
    apriori_sql.mine(con, min_count=workload.min_count, **rule_options)


def _has_list_items(con) -> bool:
    return str(con.table("transactions").types[1]).endswith("]")


def _get_item_expression(con) -> str:
    # Python's UUID objects are slow to construct and hash, so peers receive them as text.
    return "item::varchar" if str(con.table("transactions").types[1]) == "UUID" else "item"


def _fetch_baskets(con) -> list[list]:
    select_clause = "select item" if _has_list_items(con) else f"select list({_get_item_expression(con)})"
    group_by_clause = "" if _has_list_items(con) else "group by transaction_id"
    return con.sql(f"{select_clause} from transactions {group_by_clause}").to_arrow_table().column(0).to_pylist()


def _store_rows(con, name: str, columns: list[str], rows) -> None:
    import pyarrow as pa

    frame = pa.table(dict(zip(columns, list(zip(*rows, strict=True)) or [[]] * len(columns), strict=True)))
    con.register("frame", frame)
    con.execute(f"create or replace table apriori_{name} as from frame")


def mine_with_pyfim(con, workload: Workload, target: str = "s", algorithm: str = "fpgrowth") -> None:
    import fim

    mine = partial(getattr(fim, algorithm), _fetch_baskets(con), supp=-workload.min_count)
    _store_rows(con, "itemsets", ["items", "support_count"], mine(target=target, report="a"))
    if workload.min_confidence:
        rules = mine(
            target="r", zmin=2, conf=100 * (workload.min_confidence - CONFIDENCE_EPSILON), report="acl", mode="o"
        )
        _store_rows(con, "rules", ["consequent", "antecedent", "support_count", "confidence", "lift"], rules)


def _build_sparse_matrix(con):
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_matrix

    item = "unnest(item)" if _has_list_items(con) else _get_item_expression(con)
    frame = con.sql(f"select hash(transaction_id) as id, {item} as item from transactions").df()
    rows, _ = pd.factorize(frame["id"])
    columns, item_names = pd.factorize(frame["item"])
    return csr_matrix((np.ones(len(rows), dtype=bool), (rows, columns))), item_names.tolist()


def _store_frames(con, workload: Workload, transaction_count: int, itemsets, rules) -> None:
    con.register("frame", itemsets)
    con.execute(
        "create or replace table apriori_itemsets as "
        f"select itemsets as items, round(support * {transaction_count})::bigint as support_count from frame"
    )
    if rules is not None:
        if workload.max_consequent:
            rules = rules[rules["consequents"].map(len) <= workload.max_consequent]
        rule_sides = [map(list, rules[side]) for side in ("antecedents", "consequents")]
        rows = zip(
            *rule_sides,
            (rules["support"] * transaction_count).round().astype(int),
            rules["confidence"],
            rules["lift"],
            strict=True,
        )
        _store_rows(con, "rules", ["antecedent", "consequent", "support_count", "confidence", "lift"], rows)


def mine_with_rusket(con, workload: Workload, algorithm: str) -> None:
    import pyarrow as pa
    import rusket

    matrix, item_names = _build_sparse_matrix(con)
    transaction_count = matrix.shape[0]
    itemsets = getattr(rusket, algorithm)(
        matrix, min_support=(workload.min_count - 0.5) / transaction_count, column_names=item_names
    )
    rules = None
    if workload.min_confidence:
        metrics = ["support", "confidence", "lift"]
        rules = rusket.association_rules(
            itemsets,
            transaction_count,
            metric="confidence",
            min_threshold=workload.min_confidence - CONFIDENCE_EPSILON,
            return_metrics=metrics,
        )
    _store_frames(
        con, workload, transaction_count, pa.table({name: pa.array(itemsets[name]) for name in itemsets}), rules
    )


def mine_with_mlxtend(con, workload: Workload) -> None:
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    matrix, item_names = _build_sparse_matrix(con)
    transaction_count = matrix.shape[0]
    itemsets = fpgrowth(
        pd.DataFrame(matrix.toarray(), columns=item_names),
        (workload.min_count - 0.5) / transaction_count,
        use_colnames=True,
    )
    rules = (
        association_rules(itemsets, transaction_count, min_threshold=workload.min_confidence - CONFIDENCE_EPSILON)
        if workload.min_confidence
        else None
    )
    _store_frames(con, workload, transaction_count, itemsets.assign(itemsets=itemsets["itemsets"].map(list)), rules)


def mine_with_efficient_apriori(con, workload: Workload) -> None:
    from efficient_apriori import apriori

    transactions = _fetch_baskets(con)
    levels, rules = apriori(
        transactions,
        (workload.min_count - 0.5) / len(transactions),
        workload.min_confidence - CONFIDENCE_EPSILON,
        max_length=100,
    )
    itemset_rows = [entry for level in levels.values() for entry in level.items()]
    _store_rows(con, "itemsets", ["items", "support_count"], itemset_rows)
    rows = [
        (rule.lhs, rule.rhs, rule.count_full) for rule in rules if len(rule.rhs) <= (workload.max_consequent or 100)
    ]
    _store_rows(con, "rules", ["antecedent", "consequent", "support_count"], rows)


MINERS = {
    "apriori-sql": mine_with_apriori_sql,
    "PyFIM fpgrowth": mine_with_pyfim,
    "PyFIM eclat": partial(mine_with_pyfim, algorithm="eclat"),
    "rusket fpgrowth": partial(mine_with_rusket, algorithm="fpgrowth"),
    "rusket eclat": partial(mine_with_rusket, algorithm="eclat"),
    "mlxtend": mine_with_mlxtend,
    "efficient-apriori": mine_with_efficient_apriori,
}


def summarize_results(con, workload: Workload) -> list[tuple]:
    """Return a row count and checksum per result table. Like PyFIM, omit itemsets that every transaction contains."""

    def compute_digest(table: str, item_columns: list[str], where: str) -> tuple:
        sorted_lists = ", ".join(f"list_sort(flatten([{column}])::varchar[])" for column in item_columns)
        return con.sql(
            f"select count(*), sum(hash({sorted_lists}, support_count::bigint)) from {table} {where}"
        ).fetchall()[0]

    transaction_count_sql = "(select count(distinct transaction_id) from transactions)"
    digests = [compute_digest("apriori_itemsets", ["items"], f"where support_count < {transaction_count_sql}")]
    if workload.min_confidence and con.sql("select count(*) from apriori_rules").fetchall()[0][0]:
        is_list = str(con.sql("select consequent from apriori_rules").types[0]).endswith("]")
        digests.append(compute_digest("apriori_rules", ["antecedent", "consequent" if is_list else "[consequent]"], ""))
    return digests
