"""The driver's interface to Spark: session, job cancellation, error translation and cached DataFrames."""

import math
import os
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from pyspark import SparkContext, StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.spark import tasks

# A process has one SparkContext. If we started it, the last of our runs to use it stops it.
_session_lock = threading.Lock()
_run_counts: Counter[Any] = Counter()


@contextmanager
def open_spark_session(master: str) -> Iterator[Any]:
    """Yield the active SparkSession, which must be on `master`, or start one."""
    with _session_lock, translate_spark_errors("Cannot start Spark. Check --spark, and that Java 17 is installed"):
        active_context = SparkContext._active_spark_context
        if active_context and active_context.master != master:
            raise UsageError(f"A SparkSession on {active_context.master} is running. Pass a DataFrame of it.")
        if active_context:
            spark = SparkSession.getActiveSession() or SparkSession.builder.getOrCreate()
        else:
            spark = _start_session(master)
        context = spark.sparkContext
        is_managed = not active_context or context in _run_counts
        if is_managed:
            _run_counts[context] += 1
    try:
        yield spark
    finally:
        with _session_lock:
            if is_managed:
                _run_counts[context] -= 1
                if not _run_counts[context]:
                    del _run_counts[context]
                    spark.stop()


def _start_session(master: str) -> Any:
    with ExitStack() as stack:
        if master.startswith("local") and "PYSPARK_PYTHON" not in os.environ:
            os.environ["PYSPARK_PYTHON"] = sys.executable
            stack.callback(os.environ.pop, "PYSPARK_PYTHON")
        builder = SparkSession.builder.master(master).appName("apriori-sql")
        return builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()


@contextmanager
def translate_spark_errors(message_prefix: str = "Spark failed, and stored results are unchanged") -> Iterator[None]:
    """Convert PySpark and Py4J exceptions to AprioriError, or to KeyboardInterrupt if Ctrl-C caused them."""
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith(("pyspark", "py4j")):
            raise
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        # A task's traceback ends with its cause; the JVM's starts with it.
        causes = re.findall(r"^:? ?[\w.]+(?:Error|Exception): .*", str(error), re.MULTILINE) or [str(error)]
        first_line = causes[-1].strip(": ").partition("\n")[0]
        raise AprioriError(f"{message_prefix}: {first_line[:600]}") from error


class Cluster:
    """Runs the Spark jobs of one mining run. It never changes the settings of the SparkSession."""

    def __init__(self, db: Session, spark: Any) -> None:
        self.db, self.spark, self.context = db, spark, spark.sparkContext
        self._tag = f"apriori-sql-{uuid4().hex}"

    def choose_partition_count(self, row_count: int, rows_per_partition: int) -> int:
        """Return one partition per core, or more if a partition would exceed `rows_per_partition`."""
        return max(int(self.context.defaultParallelism), math.ceil(row_count / rows_per_partition))

    @contextmanager
    def tag_jobs(self) -> Iterator[None]:
        """Tag the jobs that start in the block, so that an error or Ctrl-C cancels only those."""
        try:
            with translate_spark_errors():
                self.context.addJobTag(self._tag)
                yield
        except BaseException:
            self._cancel_jobs()
            raise
        finally:
            with suppress(Exception):
                self.context.removeJobTag(self._tag)

    def _cancel_jobs(self) -> None:
        with suppress(Exception):
            self.context.cancelJobsWithTag(self._tag)

    @contextmanager
    def cancel_jobs_when(self, should_cancel: Callable[[], bool]) -> Iterator[None]:
        """Poll `should_cancel` during the block. Once it returns True, cancel the jobs and suppress their error."""
        finished = threading.Event()

        def poll_condition() -> None:
            while not finished.wait(0.2):
                if should_cancel():
                    self._cancel_jobs()

        polling_thread = threading.Thread(target=poll_condition, daemon=True)
        polling_thread.start()
        try:
            with translate_spark_errors():
                yield
        except AprioriError:
            if not should_cancel():
                raise
        finally:
            finished.set()
            polling_thread.join()

    def persist_frame(self, frame: Any, cleanup: ExitStack) -> Any:
        """Return `frame` cached, so that it is computed once. It is unpersisted when `cleanup` closes."""
        # Spark shares one cache entry among equal plans. This always-true filter makes the plan unique to this run.
        persisted = frame.filter(f.lit(self._tag).isNotNull()).persist(StorageLevel.MEMORY_AND_DISK)
        cleanup.callback(_release_resource, persisted.unpersist)
        return persisted

    def map_partitions(self, frame: Any, task: tasks.Task, schema: str, cleanup: ExitStack, **inputs: Any) -> Any:
        """Return a DataFrame with the output of `task` for each partition of `frame`.

        `inputs` are broadcast as the task's keyword arguments, and each SqlRelation among them is sent as a copy of its
        rows. The broadcast is destroyed when `cleanup` closes.
        """
        serializable_inputs = {
            name: self.db.connection.sql(f"select * from {value}").to_arrow_table()
            if isinstance(value, SqlRelation)
            else value
            for name, value in inputs.items()
        }
        broadcast_inputs = self.context.broadcast(serializable_inputs)
        cleanup.callback(_release_resource, broadcast_inputs.destroy)
        memory_limit = self.spark.conf.get("spark.apriori.taskMemory", "2GB")
        return frame.mapInArrow(partial(tasks.run_task, task, broadcast_inputs, memory_limit), schema)

    def fetch_table(self, name: str, frame: Any) -> SqlRelation:
        """Compute `frame`, and copy it into a working table."""
        return self.db.copy_frame(name, frame.toArrow())

    def fetch_sums(self, name: str, partial_counts: Any, *keys: str) -> SqlRelation:
        """Sum the other columns of `partial_counts` by `keys` on the cluster, and fetch only the totals."""
        sums = [f.sum(column).alias(column) for column in partial_counts.columns if column not in keys]
        return self.fetch_table(name, partial_counts.groupBy(*keys).agg(*sums))


def _release_resource(release: Callable[[], object]) -> None:
    # A dead session has nothing to release, and an error here would mask the one that says why it died.
    with suppress(AprioriError), translate_spark_errors():
        release()
