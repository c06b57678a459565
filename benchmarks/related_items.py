"""Compare `mine --related` with rusket's item recommenders, and with the plain SQL for the same score."""

import tempfile
import time
from functools import partial
from pathlib import Path

import datasets
import duckdb
import numpy as np
import rusket
from harness import measure_seconds, print_table_header, print_table_row, run_in_subprocess
from scipy import sparse

from apriori_sql import evaluate, load, mine

RECOMMENDATION_COUNT = 5
MAX_TEST_BASKETS = 5000
# EASE inverts a matrix of items by items, so it gets only this many of the most frequent items.
MAX_EASE_ITEMS = 4000
EASE_REGULARIZATION = 100
KNN_WEIGHTINGS = ("bm25", "tfidf", "cosine", "count")
KNN_NEIGHBORS = 50

PLAIN_SQL = """
    create or replace temp table weighted as
    select transaction_id, item, coalesce(1 / nullif(count(*) over (partition by transaction_id) - 1, 0), 0) as weight
    from (select distinct transaction_id, item from transactions);
    create or replace temp table item_weights as
    select item, sum(weight) as weight, 60 * sum(sum(weight)) over () / sum(count(*)) over () as prior
    from weighted group by item;
    create or replace temp table pair_weights as
    select a.item, b.item as related_item, count(*) as pair_count, sum(a.weight) as weight
    from weighted as a join weighted as b on a.transaction_id = b.transaction_id and a.item != b.item
    group by all having count(*) >= 2;
    create or replace table plain_related as
    select pairs.item, related_item, pair_count,
        pow(pairs.weight / (a.weight + a.prior) / pow(b.weight, 0.2), 2) as score
    from pair_weights as pairs join item_weights as a using (item) join item_weights as b on related_item = b.item
    qualify row_number() over (partition by pairs.item order by score desc, related_item) <= 50"""


def _open_shop_dataset(name: str) -> duckdb.DuckDBPyConnection:
    """Open a dataset. online_retail is the published file as `load` reads it, without its returns."""
    if name != "online_retail":
        return datasets.open_dataset(name)
    con = duckdb.connect()
    load(con, datasets.get_csv_path(name), table="lines")
    con.execute("set enable_progress_bar = false")
    con.execute("create table transactions as select transaction_id, item from lines where Quantity > 0")
    return con


def _split_transactions(con: duckdb.DuckDBPyConnection) -> None:
    """Create `training` with four fifths of the baskets, and `test` with up to MAX_TEST_BASKETS of the others."""
    is_held_out = "md5_number(transaction_id::varchar) % 5 = 0"
    con.execute(f"""
        create table training as select distinct * from transactions where not {is_held_out};
        create table test as select distinct * from transactions where transaction_id in (
            select transaction_id from transactions where {is_held_out}
            group by transaction_id having min(item) < max(item)
            order by md5(transaction_id::varchar) limit {MAX_TEST_BASKETS}
        )""")


def _build_matrix(con: duckdb.DuckDBPyConnection, rows: str, item_count: int) -> sparse.csr_matrix:
    """Return a matrix with a row for each transaction of `rows`, in order, and a column for each item id."""
    query = f"select dense_rank() over (order by transaction_id) - 1 as row, id from {rows} join item_ids using (item)"
    columns = con.sql(query).fetchnumpy()
    values = np.ones(len(columns["row"]), np.float32)
    return sparse.csr_matrix((values, (columns["row"], columns["id"])), (columns["row"].max() + 1, item_count))


def _compute_hit_rate(baskets: sparse.csr_matrix, hidden_items: np.ndarray, score_baskets, popularity) -> float:
    """Return the hit rate of the highest scores. As in `recommend`, popular items fill a short list."""
    hit_count = 0
    for start in range(0, baskets.shape[0], 500):
        batch = baskets[start : start + 500]
        scores = score_baskets(batch).astype(np.float64) + 1e-12 * popularity / popularity.max()
        scores[batch.nonzero()] = -np.inf
        recommended = np.argpartition(-scores, RECOMMENDATION_COUNT, axis=1)[:, :RECOMMENDATION_COUNT]
        hit_count += (recommended == hidden_items[start : start + 500, None]).sum()
    return hit_count / baskets.shape[0]


def _measure_peers(con: duckdb.DuckDBPyConnection) -> list[object]:
    """Return the hit rate and seconds of ItemKNN with its best weighting, and then of EASE."""
    # This hides the same item as `evaluate --offers`.
    con.execute("""
        create table hidden as
        select transaction_id, arg_min(item, md5(transaction_id || ':' || item)) as item from test group by all;
        create table item_ids as
        select item, row_number() over (order by item) - 1 as id from transactions group by item""")
    item_count = len(con.table("item_ids"))
    training = _build_matrix(con, "training", item_count)
    baskets = _build_matrix(con, "(from test except from hidden)", item_count)
    hidden_items = con.sql("from hidden join item_ids using (item) order by transaction_id").fetchnumpy()["id"]
    popularity = np.asarray(training.sum(axis=0)).ravel()
    compute_hit_rate = partial(_compute_hit_rate, baskets, hidden_items, popularity=popularity)

    knn_results = []
    for weighting in KNN_WEIGHTINGS:
        start_time = time.perf_counter()
        model = rusket.ItemKNN(weighting, k=KNN_NEIGHBORS).fit(training)
        seconds = time.perf_counter() - start_time
        weights = sparse.csr_matrix((model.w_data, model.w_indices, model.w_indptr), (item_count, item_count))
        knn_results.append((compute_hit_rate(lambda batch, weights=weights: (batch @ weights).toarray()), seconds))
    knn_hit_rate, knn_seconds = max(knn_results)

    ease_items = np.argsort(-popularity, kind="stable")[:MAX_EASE_ITEMS]
    start_time = time.perf_counter()
    ease_weights = rusket.EASE(EASE_REGULARIZATION).fit(training[:, ease_items]).item_weights
    ease_seconds = time.perf_counter() - start_time

    def score_with_ease(batch: sparse.csr_matrix) -> np.ndarray:
        scores = np.zeros(batch.shape)
        scores[:, ease_items] = batch[:, ease_items] @ ease_weights
        return scores

    return [f"{knn_hit_rate:.1%}", knn_seconds, f"{compute_hit_rate(score_with_ease):.1%}", ease_seconds]


def compare_hit_rates() -> None:
    print_table_header(
        f"The hit rate of {RECOMMENDATION_COUNT} recommendations, and the seconds to build each model",
        *("data", "commonest items", "rules and pairs", "--related", "s", "ItemKNN", "s", "EASE", "s"),
    )
    for name in ("groceries", "online_retail", "retail", "BMS2", "fruithut"):
        con = _open_shop_dataset(name)
        _split_transactions(con)
        mine(con, "training")
        rules = evaluate(con, "test", offers=RECOMMENDATION_COUNT)
        seconds = measure_seconds(partial(mine, con, "training", related=True, max_size=1))
        related = evaluate(con, "test", offers=RECOMMENDATION_COUNT)
        rates = (f"{rate:.1%}" for rate in (rules.popular_hit_rate, rules.hit_rate, related.hit_rate))
        print_table_row([name, *rates, seconds, *_measure_peers(con)])


def _time_related_run(database: Path) -> float:
    return measure_seconds(partial(mine, database, related=True, max_size=1), max_repeats=0)


def measure_related_table() -> None:
    print_table_header("Building NAME_related", "data", "seconds", "MB", "four plain statements", "ratio")
    with tempfile.TemporaryDirectory() as directory:
        for name in ("online_retail", "retail", "blend_33M", "million_items"):
            database = Path(directory, f"{name}.duckdb")
            with duckdb.connect(database) as con:
                con.execute("set enable_progress_bar = false")
                con.execute(f"create table transactions as from '{datasets.get_parquet_path(name)}'")
            seconds, peak_megabytes = run_in_subprocess(_time_related_run, database)
            comparison = ["-", "-"]
            if name in ("online_retail", "retail"):
                con = datasets.open_dataset(name)
                seconds = measure_seconds(partial(mine, con, related=True, max_size=1), time_budget=6)
                plain_seconds = measure_seconds(partial(con.execute, PLAIN_SQL), time_budget=10)
                totals = "select count(*), round(sum(score), 3) from "
                assert con.sql(totals + "plain_related").fetchall() == con.sql(totals + "apriori_related").fetchall()
                comparison = [plain_seconds, f"{seconds / plain_seconds:.2f}x"]
            print_table_row([name, seconds, peak_megabytes, *comparison])
