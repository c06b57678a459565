"""Run benchmark suites and print their results as Markdown tables. The default suite is `rules`."""

import argparse

import all_commands
import cluster
import contrasts
import end_to_end
import overheads
import peers
import recommendations
import scale
import waits

# docs/benchmarks.md refers to the suites by these names.
SUITES = {
    "rules": peers.compare_rule_mining,
    "itemsets": peers.compare_itemset_mining,
    "cliffs": peers.compare_edge_cases,
    "supports": peers.compare_support_thresholds,
    "large": peers.compare_large_dataset,
    "python_miners": peers.compare_python_miners,
    "memory": scale.measure_memory_limits,
    "huge": scale.measure_billion_rows,
    "threads": scale.measure_thread_speedup,
    "refusals": scale.measure_limit_errors,
    "loading": scale.measure_file_loading,
    "end_to_end": end_to_end.compare_cold_commands,
    "options": overheads.measure_mining_options,
    "startup": overheads.measure_cli_startup,
    "groups": overheads.measure_grouped_mining,
    "commands": overheads.measure_result_commands,
    "counts": overheads.verify_large_itemset_counts,
    "wide": all_commands.measure_all_commands,
    "offers": recommendations.measure_recommendations,
    "waits": waits.measure_slow_cases,
    "compare": contrasts.compare_contrast_miners,
    "spark": cluster.compare_with_mllib,
    "partitions": cluster.compare_shuffle_partitions,
    "shards": cluster.measure_shard_sizes,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)}")
    suite_names = parser.parse_args().suites or ["rules"]
    for name in suite_names:
        if name not in SUITES:
            parser.error(f"unknown suite {name!r}; --help lists the suites")
    for name in suite_names:
        SUITES[name]()
