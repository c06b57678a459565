"""Compare runs on real Spark, with two executor processes on loopback, to local runs."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec

import pytest
from helpers import (
    EXAMPLES,
    create_transactions_table,
    fetch_itemset_strings,
    fetch_results,
    generate_baskets,
    list_table_names,
    parse_baskets,
)

import apriori_sql
from apriori_sql.counting.tuning import DEFAULT_TUNING
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.mining.search import SearchSpace
from apriori_sql.transactions.rows import ColumnMapping, read_transaction_rows
from apriori_sql.transactions.sources import Source
from apriori_sql.transactions.transaction_set import TransactionSet
lazy from apriori_sql.spark import tasks

needs_spark = pytest.mark.skipif(
    not (find_spec("pyspark") and shutil.which("java")), reason="needs Java and the spark extra"
)
pytestmark = pytest.mark.xdist_group("spark")
ENVIRONMENT = {"SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
# These JVMs are too short-lived to benefit from the optimizing JIT compiler.
ENVIRONMENT["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        settings = {
            "spark.ui.enabled": "false",
            "spark.apriori.shards": "3",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        yield session
        session.stop()


def create_spark_frame(spark, con, directory, query="from transactions", name="rows"):
    con.execute(f"copy ({query}) to '{directory}/{name}.parquet'")
    return spark.read.parquet(f"{directory}/{name}.parquet")


def fetch_rounded_rows(run, table):
    """Return the sorted rows with floats rounded to 9 digits, because sums of doubles depend on summation order."""
    rows = getattr(run, table).order("all").fetchall()
    return [[float(f"{cell:.9g}") if isinstance(cell, float) else cell for cell in row] for row in rows]


def assert_same_as_local(con, frame, source="transactions", **options):
    local = apriori_sql.mine(con, source, name="local", **options)
    remote = apriori_sql.mine(con, frame, name="remote", **options)
    assert local.itemset_count > 0
    for table in ("itemsets", "rules", "items", "groups", "pairs", "bundles", *["related"] * ("related" in options)):
        assert getattr(remote, table).types == getattr(local, table).types
        assert fetch_rounded_rows(remote, table) == fetch_rounded_rows(local, table), table
    assert remote.notes == local.notes
    return remote


SPARSE = {"items": list(range(400)), "count": 4000, "density": 0.02}
DENSE = {"items": list(range(14)), "count": 400, "density": 0.5}


@needs_spark
@pytest.mark.parametrize(
    ("basket_parameters", "options"),
    [
        (SPARSE, {"min_count": 6, "min_confidence": 0.3, "label": "store", "related": True}),
        (DENSE, {"min_support": 0.1, "across": "brand", "by": "store", "related": True}),
        (DENSE, {"min_support": 0.2, "by": "store", "keep": "closed", "non_redundant": True}),
        (DENSE, {"min_support": 0.05, "consequent_has": 3, "exclude": 5, "max_size": 4, "where": "transaction_id > 9"}),
        (DENSE, {"min_support": 0.2, "taxonomy": "kinds", "max_p_value": 0.05}),
        (DENSE, {"top": 20, "min_count": 40, "max_size": 3}),
    ],
    ids=["sparse", "across", "closed", "constrained", "taxonomy", "top"],
)
def test_spark_results_equal_local_results(spark, con, tmp_path, basket_parameters, options):
    rng = random.Random(7)
    baskets = [*generate_baskets(rng, **basket_parameters), set()]
    create_transactions_table(con, baskets, item_type="integer", repeat=True)
    con.execute("update transactions set store = ['north', 'south', null][1 + transaction_id % 3]")
    con.execute("insert into transactions values (null, 1, 'north')")
    con.execute("create or replace table transactions as select *, nullif(item % 5, 0) as brand from transactions")
    con.execute("create table kinds as select item, item % 3 as kind from range(12) as numbers (item)")
    assert_same_as_local(con, create_spark_frame(spark, con, tmp_path), **options)


@needs_spark
def test_joined_tables_give_the_same_results_as_a_local_run(spark, con, tmp_path):
    con.execute(f"create table sales as select order_id, date, product from '{EXAMPLES}/shop.csv'")
    con.execute(f"create table aisles as from '{EXAMPLES}/shop_taxonomy.csv' where product != 'beer'")
    create_spark_frame(spark, con, tmp_path, "from aisles", "aisles").createOrReplaceTempView("aisles")
    frame = create_spark_frame(spark, con, tmp_path, "from sales")
    options = {"transaction": ["date", "order_id"], "item": "product", "min_count": 15}
    run = assert_same_as_local(con, frame, "sales", join="aisles", across="aisle", **options)
    assert "found no match in aisles" in run.notes[0]
    assert ["eggs", "flour"] in [items for (items,) in run.itemsets.select("items").fetchall()]
    assert fetch_rounded_rows(run, "bundles")
    with pytest.raises(apriori_sql.AprioriError, match="2 rows whose product is 'avocados'"):
        apriori_sql.mine(con, frame, join=spark.sql("from aisles union all from aisles"), **options)


@needs_spark
def test_related_names_a_transaction_that_is_too_long(spark, con):
    frame = spark.range(5001).selectExpr("'bulk' as transaction_id", "id as item")
    with pytest.raises(apriori_sql.LimitError, match=r"bulk \(5,001 items\)"):
        apriori_sql.mine(con, frame, related=True, max_size=1)


@needs_spark
def test_nondeterministic_source_is_read_once(spark, con):
    # Each evaluation of the source generates different items.
    item = "java_method('java.util.UUID', 'randomUUID') as item"
    run = apriori_sql.mine(con, spark.range(6).selectExpr("id div 2 as transaction_id", item), min_count=1)
    assert (run.transactions, run.itemset_count, run.rule_count) == (3, 9, 6)


@needs_spark
@pytest.mark.parametrize(
    ("marker", "source", "table_format"),
    [
        ("_delta_log/0.json", "", "Delta"),
        ("_delta_log/0.json", "/data/*.parquet", "Delta"),
        (".hoodie/hoodie.properties", "", "Hudi"),
        ("metadata/v1.metadata.json", "/data", "Iceberg"),
    ],
)
def test_delta_hudi_and_iceberg_paths_are_rejected(spark, con, tmp_path, marker, source, table_format):
    for path in (tmp_path / marker, tmp_path / "data/rows.parquet"):
        path.parent.mkdir()
        path.touch()
    with pytest.raises(apriori_sql.UsageError, match=f"{table_format} table.*Name it as a table"):
        apriori_sql.mine(con, f"{tmp_path}{source}", spark=spark.sparkContext.master)
    assert spark.sparkContext._jsc, "the caller's session was stopped"


@needs_spark
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": "select 1 as transaction_id, 'a' collate utf8_lcase as item"}, "collation"),
        ({"query": "select 1 as transaction_id, 'a' as item", "where": "nothing"}, "cannot use --where"),
        ({"query": "select 1 as transaction_id, 'a' as item", "where": "false"}, "no row meets --where"),
        ({"query": "select 1 as transaction_id, 'a' as sku"}, "no column 'item'"),
        ({"source": "missing"}, "cannot read missing"),
        ({"source": "missing", "spark": "local[3]"}, "Pass a DataFrame"),
    ],
)
def test_invalid_source_error_names_the_cause(spark, con, options, message):
    with pytest.raises(apriori_sql.AprioriError, match=message):
        apriori_sql.mine(con, **{"spark": spark.sparkContext.master, **options})


@needs_spark
def test_rdd_error_suggests_to_df(spark, con):
    with pytest.raises(apriori_sql.UsageError, match="toDF"):
        apriori_sql.mine(con, spark.sparkContext.parallelize([(1, "a")]))


@needs_spark
def test_mining_a_list_column_leaves_the_spark_session_unchanged(spark, con, tmp_path):
    con.execute("create table carts as select * from (values (['a', 'b', 'b']), (['a', null]), ([]), (null)) t (item)")
    before = spark.conf.getAll
    run = assert_same_as_local(con, create_spark_frame(spark, con, tmp_path, "from carts"), "carts", min_count=1)
    assert (run.transactions, fetch_itemset_strings(run)) == (4, {"a": 2, "b": 1, "ab": 1})
    assert spark.conf.getAll == before
    assert not spark.sparkContext.getJobTags()
    assert not spark.sparkContext._jsc.getPersistentRDDs()


@needs_spark
def test_ids_and_join_keys_are_compared_as_in_a_local_run(spark, con, tmp_path):
    rows = "('1', ['a']), ('1', ['b']), ('2', ['a', 'b']), (' ', ['a', 'c']), (null, ['c'])"
    con.execute(f"create table transactions as from (values {rows}) t (transaction_id, item)")
    run = assert_same_as_local(con, create_spark_frame(spark, con, tmp_path))
    assert (run.transactions, run.notes) == (2, ["Left out 2 rows with no transaction id."])
    frame = spark.sql(f"select 1 as transaction_id, double({2**53}) as sku")
    with pytest.raises(apriori_sql.AprioriError, match="2 rows whose sku"):
        apriori_sql.mine(con, frame, item="sku", join=spark.sql(f"select explode(array({2**53}, {2**53 + 1})) as sku"))


@needs_spark
def test_query_with_leading_comments_is_mined_and_notes_negative_quantities(spark, con):
    query = """-- one return
        /* and a NaN */ select * from values (1d, 'a', -1), ('NaN'::double, 'b', 1) t (transaction_id, item, qty)"""
    run = apriori_sql.mine(con, query=query, spark=spark.sparkContext.master)
    assert (run.transactions, "qty is negative in 1 row" in run.notes[0]) == (1, True)


@needs_spark
def test_limit_error_or_job_failure_keeps_previous_results(spark, con, tmp_path):
    before = fetch_results(apriori_sql.mine(con, [["a", "b"]]))
    table_names = list_table_names(con)
    frame = create_spark_frame(
        spark, con, tmp_path, "select n // 40 as transaction_id, n % 40 as item from range(80) t (n)"
    )
    with pytest.raises(apriori_sql.LimitError, match="max-itemsets"):
        apriori_sql.mine(con, frame)
    # No shard has this many, but together they have 820.
    with pytest.raises(apriori_sql.LimitError, match="at least 820 itemsets"):
        apriori_sql.mine(con, frame, max_size=2, max_itemsets=819, rules=False, min_count=1)
    with pytest.raises(apriori_sql.AprioriError, match="Spark failed"):
        apriori_sql.mine(con, frame, where="assert_true(item < 0) is null")
    assert (fetch_results(apriori_sql.open_run(con)), list_table_names(con)) == (before, table_names)


@needs_spark
def test_task_functions_on_one_partition(con):
    create_transactions_table(con, parse_baskets("abc*2 ac b c"))
    with Session(con) as db:
        rows, mapping = SqlRelation("transactions"), ColumnMapping(["transaction_id"], "item")
        transactions = TransactionSet(
            db, DEFAULT_TUNING, read_transaction_rows(db, Source(rows, "table", "rows"), mapping)
        )
        item_dictionary = transactions.item_dictionary
        basket_query = tasks.build_baskets(
            db, rows, mapping, item_dictionary=item_dictionary, has_ancestors=False, has_null_items=False
        )
        baskets = db.copy_to_table("baskets", basket_query)
        bucket_query = (
            f"select length_bucket, transactions from {tasks.count_length_buckets(db, baskets)} where item_id is null"
        )
        assert dict(db.fetch_sql(bucket_query)) == {1: 2, 2: 1, 3: 2}

        thresholds = db.render_subquery("mining/search/thresholds", groups=transactions.groups, min_counts=[1])
        items = db.create_table("apriori/frequent_items", items=transactions.items, thresholds=thresholds)
        itemsets = db.copy_to_table("itemsets", "(values (70, [1, 3]), (80, [1, 2, 3])) as itemsets (itemset, codes)")
        supports = tasks.count_supports(db, baskets, DEFAULT_TUNING, items, itemsets)
        assert dict(db.fetch_sql(f"from {supports}")) == {70: 3, 80: 2}

        shards = db.copy_to_table("shards", "(values (1, 0), (2, 1), (3, 1)) as shards (item_id, shard)")
        shard_baskets = tasks.project_baskets(db, baskets, shards, **vars(SearchSpace(items, None, False, False, None)))
        assert db.fetch_sql(f"select shard, list_sort(item_ids) from {shard_baskets} order by all") == [
            *[(0, [1, 2, 3])] * 2,
            (0, [1, 3]),
            (1, [2]),
            *[(1, [2, 3])] * 2,
            *[(1, [3])] * 2,
        ]


def find_child_executors():
    import psutil

    executors = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # A Python worker may exit during the loop.
            executors += [child] * any("CoarseGrainedExecutorBackend" in argument for argument in child.cmdline())
    return executors


def call_during_job(spark, action, after_jobs):
    """Call `action` on a thread, once more than `after_jobs` new jobs have started and a task is running."""
    tracker = spark.sparkContext.statusTracker()
    last_job_id = max(tracker.getJobIdsForGroup(), default=0)

    def wait_for_job():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
            if (
                any(stage.numActiveTasks for stage in stages)
                and max(tracker.getActiveJobsIds() or [0]) > last_job_id + after_jobs
            ):
                return action()
            time.sleep(0.01)

    thread = threading.Thread(target=wait_for_job)
    thread.start()
    return thread


@needs_spark
def test_killed_executor_does_not_change_results(spark, con, tmp_path):
    create_transactions_table(con, generate_baskets(random.Random(1), **SPARSE), item_type="integer")
    frame, killed = create_spark_frame(spark, con, tmp_path), []

    def kill_executor():
        killed.append(find_child_executors()[0])
        killed[0].kill()

    thread = call_during_job(spark, kill_executor, after_jobs=4)
    assert_same_as_local(con, frame, min_count=6)
    assert killed, "the run ended before an executor was killed"
    thread.join()


@needs_spark
def test_ctrl_c_cancels_the_job(spark, con):
    frame = spark.range(10**12, numPartitions=2).selectExpr("id % 1000 as transaction_id", "id % 7 as item")
    thread = call_during_job(spark, lambda: os.kill(os.getpid(), signal.SIGINT), after_jobs=0)
    with pytest.raises(KeyboardInterrupt):
        apriori_sql.mine(con, frame)
    thread.join()
    deadline = time.monotonic() + 30
    while spark.sparkContext.statusTracker().getActiveJobsIds() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not spark.sparkContext.statusTracker().getActiveJobsIds()
    assert not list_table_names(con)


@needs_spark
def test_the_command_line_mines_a_parquet_path(con, tmp_path):
    con.execute(
        f"copy (select n // 2 as transaction_id, n % 2 as item from range(6) t (n)) to '{tmp_path}/rows.parquet'"
    )
    command = [sys.executable, "-m", "apriori_sql", "mine", "shop.duckdb", "rows.parquet", "--spark", "local[1]"]
    process = subprocess.run(command, cwd=tmp_path, env=os.environ | ENVIRONMENT, capture_output=True, text=True)
    assert "3 itemsets and 2 rules" in process.stdout, process.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"file": "x.csv"},
        {"source": "t", "layout": "onehot"},
        {"source": "t", "save_sql": "x.sql"},
        {"source": "t", "customer": "household"},
        {"source": "t", "value": "price"},
        {"source": [["a"]]},
        {"query": "drop table t"},
        {"source": "t", "join": [[["a"]]]},
        {"source": "t", "join": "file://user:secret@/products"},
    ],
)
def test_unsupported_options_are_rejected_before_spark_starts(con, options):
    with pytest.raises(apriori_sql.UsageError, match="Spark"):
        apriori_sql.mine(con, spark="local", **options)


@pytest.mark.parametrize("variable", ["SPARK_CONNECT_MODE_ENABLED", "SPARK_REMOTE"])
def test_spark_connect_is_rejected_before_its_session_is_used(con, monkeypatch, variable):
    monkeypatch.setenv(variable, "local")
    with pytest.raises(apriori_sql.UsageError, match=r"Spark Connect.*classic SparkSession"):
        apriori_sql.mine(con, "lines", spark="local")


def test_pyspark_is_imported_lazily_and_its_absence_gives_install_command():
    program = (
        "import sys, apriori_sql; apriori_sql.mine(':memory:', [['a']]); assert 'pyspark' not in sys.modules;"
        "sys.modules['pyspark'] = None; apriori_sql.mine(':memory:', 't', spark='local')"
    )
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install ".[spark]"' in process.stderr
