"""Formats the summary of a comparison that `compare` prints."""

import math

from apriori_sql.formatting import format_count, format_percent, join_labels
from apriori_sql.store.comparison import StoredComparison


def format_comparison_summary(comparison: StoredComparison) -> str:
    sizes, options, record = comparison.sizes, comparison.options, comparison.record
    weight_text = f", weighted by {options.weight}" if options.weight else ""
    lines = [
        f"Compared {format_count(sizes.target, 'transaction')} where {options.target} with "
        f"{format_count(sizes.other, 'other')}{weight_text}, in {record.seconds:.2f} s."
    ]
    columns = "rank, labels, target_count, target_share, other_share, ratio, cumulative_coverage"
    rows = comparison.db.fetch_sql(f"select {columns} from {comparison.get_table('contrasts')} order by rank")
    if not rows:
        return f"{lines[0]}\nNothing distinguishes them: no itemset is clearly more common in the target."
    lines += ["", "What distinguishes the target:"]
    for rank, labels, target_count, target_share, other_share, ratio, coverage in rows:
        if math.isinf(ratio):
            other_text = "none of the others"
        else:
            other_text = (
                f"{format_percent(other_share)} of the others, so {ratio:,.{1 if ratio >= 2 else 2}f} times as often"
            )
        # A later contrast is selected among the transactions that remain, so over all of them its ratio may be low.
        remark = "" if ratio >= 1.2 else " It stands out only in the transactions without the contrasts above."
        lines += [
            f"{rank:>3}. {join_labels(labels)}",
            f"     is in {format_percent(target_share)} of the target ({target_count:,}) and in {other_text}.{remark} "
            f"Covered so far: {format_percent(coverage)} of the target.",
        ]
    if sizes.has_reached_limit:
        lines.append(f"The list stopped at --max-contrasts {options.max_contrasts}, and there are more.")
    table_name = comparison.name.with_suffix("contrasts").display_name
    return "\n".join([*lines, "", f"These are associations, and need not be causes. Table: {table_name}"])
