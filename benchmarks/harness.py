"""Timing, process isolation and Markdown output for the benchmark suites."""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any


def measure_seconds(function: Callable[[], Any], time_budget: float = 3, max_repeats: int = 9) -> float:
    """Call `function` once to warm up, then up to `max_repeats` times until `time_budget` seconds have elapsed.

    Return the median duration of the repeats, or the duration of the first call if there were none.
    """
    durations: list[float] = []
    while len(durations) <= max_repeats and sum(durations) < time_budget:
        start_time = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations[1:] or durations)


def run_cli(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "apriori_sql", *map(str, arguments)], check=True, capture_output=True)


def read_peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def _send_result(pipe: Any, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    pipe.send((function(*arguments), read_peak_megabytes()))


def run_in_subprocess(function: Callable[..., Any], *arguments: Any, timeout: float = 3600) -> tuple[Any, float] | None:
    """Return the result of `function` and the peak resident megabytes, or None on a crash or after `timeout` seconds.

    A new process has its own peak memory, and can be killed if it hangs.
    """
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_result, args=(sender, function, arguments))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(timeout) else None
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()


def print_table_header(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_table_row(columns)
    print_table_row(["---"] * len(columns))


def print_table_row(cells: Iterable[Any]) -> None:
    print(f"| {' | '.join(map(_format_cell, cells))} |", flush=True)


def _format_cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    decimals = 3 if value < 1 else 2 if value < 100 else 0
    return f"{value:,.{decimals}f}"
