"""Compare apriori-sql with other miners (peers) on the same tables, and check that the results are equal."""

from dataclasses import replace
from statistics import geometric_mean

import datasets
from harness import measure_seconds, print_table_header, print_table_row, run_in_subprocess
from miners import MINERS, Workload, summarize_results

STANDARD_WORKLOADS = [
    Workload("groceries", 10, 0.5),
    Workload("online_retail", 130, 0.5),
    Workload("retail", 45, 0.5),
    Workload("T10I4D100K", 100, 0.5),
    Workload("BMS2", 39, 0.5),
    Workload("adult_baskets", 977, 0.9),
    Workload("chess", 1918, 0.9),
    Workload("mushroom", 813, 0.9),
    Workload("connect", 54046, 0.9),
]
# The `supports` suite uses a third of, and three times, the standard min_count. For these datasets that would exceed
# the mining limits or 100% support, so it uses closer values.
_MIN_COUNT_OVERRIDES = {
    "chess": (1598, 2877),
    "mushroom": (407, 2439),
    "connect": (47290, 64180),
    "online_retail": (78, 390),
}
EDGE_CASE_WORKLOADS = [
    *(Workload(name, 45, 0.5) for name in ("text_ids", "uuid_ids", "unsorted", "lists", "long_baskets")),
    Workload("fruithut", 20, 0.5),
    Workload("many_items", 5, 0.5),
    Workload("wide_roots", 15, 0.5),
    Workload("baskets_of_40", 1000, 0.5),
    Workload("random_dense", 2000, 0.5),
    Workload("groceries", 10, 0.5, None),
    Workload("T10I4D100K", 100, 0.5, None),
    Workload("chess", 2397, 0.9, None),
]
SUPPORT_WORKLOADS = [
    replace(workload, min_count=min_count)
    for workload in STANDARD_WORKLOADS
    for min_count in _MIN_COUNT_OVERRIDES.get(workload.dataset, (workload.min_count // 3, workload.min_count * 3))
]
NATIVE_PEERS = {"PyFIM": ["PyFIM fpgrowth", "PyFIM eclat"], "rusket": ["rusket fpgrowth", "rusket eclat"]}


def _measure_miner(miner: str, workload: Workload) -> tuple[float, list[tuple]]:
    con = datasets.open_dataset(workload.dataset)
    return measure_seconds(lambda: MINERS[miner](con, workload), time_budget=2), summarize_results(con, workload)


def compare_miners(
    title: str, workloads: list[Workload], peers: dict[str, list[str]] = NATIVE_PEERS, max_timeout: float | None = 60
) -> None:
    """Print one table row per workload. A peer's time is that of its fastest algorithm.

    Each algorithm is killed after `max_timeout` seconds or, if that is None, once it has clearly taken twice as long as
    apriori-sql. Among NATIVE_PEERS the timeout also shrinks to 8 seconds plus 1.5 times the best peer time so far.
    """
    print_table_header(title, "data", "count", "apriori-sql", *peers, "speed ratio", "our MB", "peer's MB")
    ratios = []
    for workload in workloads:
        datasets.get_parquet_path(workload.dataset)
        (seconds, expected), peak_megabytes = run_in_subprocess(_measure_miner, "apriori-sql", workload)
        best_by_peer: dict[str, tuple[float, float]] = {}
        for peer, variants in peers.items():
            # PyFIM generates only single-item consequents.
            if peer == "PyFIM" and not workload.max_consequent:
                continue
            for miner in variants:
                timeout = max_timeout or 8 + 2 * seconds
                if best_by_peer and peers is NATIVE_PEERS:
                    timeout = min(timeout, 8 + 1.5 * min(best_by_peer.values())[0])
                if measurement := run_in_subprocess(_measure_miner, miner, workload, timeout=timeout):
                    (peer_seconds, actual), peer_megabytes = measurement
                    assert actual == expected, f"{miner} and apriori-sql disagree on {workload}: {actual} != {expected}"
                    cost = (peer_seconds, peer_megabytes)
                    best_by_peer[peer] = min(best_by_peer.get(peer, cost), cost)
        best_peer_seconds, peer_megabytes = min(best_by_peer.values(), default=(None, None))
        if best_peer_seconds:
            ratios.append(best_peer_seconds / seconds)
        peer_cells = [best_by_peer[peer][0] if peer in best_by_peer else "-" for peer in peers]
        name = workload.dataset if workload.max_consequent else f"{workload.dataset}, any consequent"
        ratio_cell = f"{ratios[-1]:.2f}x" if best_peer_seconds else "-"
        print_table_row(
            [name, workload.min_count, seconds, *peer_cells, ratio_cell, peak_megabytes, peer_megabytes or "-"]
        )
    if len(ratios) == len(workloads):
        print(f"\nGeometric mean: {geometric_mean(ratios):.2f}x. Lowest: {min(ratios):.2f}x.")


def compare_rule_mining() -> None:
    compare_miners("Itemsets and rules, in seconds", STANDARD_WORKLOADS)


def compare_itemset_mining() -> None:
    compare_miners(
        "Itemsets alone, in seconds", [replace(workload, min_confidence=None) for workload in STANDARD_WORKLOADS]
    )


def compare_edge_cases() -> None:
    compare_miners("Awkward data, itemsets and rules, in seconds", EDGE_CASE_WORKLOADS, max_timeout=None)


def compare_support_thresholds() -> None:
    compare_miners("Other supports, itemsets and rules, in seconds", SUPPORT_WORKLOADS, max_timeout=None)


def compare_large_dataset() -> None:
    workloads = [Workload("blend_17M", 900, 0.5), Workload("blend_33M", 1600, 0.5)]
    compare_miners("17 and 33 million rows, itemsets and rules, in seconds", workloads, max_timeout=300)


def compare_python_miners() -> None:
    peers = {name: [name] for name in ("mlxtend", "efficient-apriori")}
    compare_miners(
        "Miners written in Python, for scale, in seconds", [STANDARD_WORKLOADS[0], STANDARD_WORKLOADS[5]], peers
    )
