-- Input:  subset_supports, the rows of `antecedent_subsets.sql` without masks, with `support`; transaction_count.
-- Output: one row, with the rule's four counts.
select
    {{ transaction_count }}::bigint as transactions,
    max(support) filter (where not has_consequent) as antecedent_count,
    max(support) filter (where len(subset) = 0) as consequent_count,
    max(support) filter (where len(subset) > 0 and has_consequent) as support_count
from {{ subset_supports }}
