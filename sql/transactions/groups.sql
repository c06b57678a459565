-- Input:  length_buckets, from `length_buckets.sql`; item_dictionary (grp and group_columns).
-- Output: one row per group; without --by there is one group. `pair_occurrences` counts the pairs of rows that share a
--         transaction. `length_buckets` lists the group's length buckets, and `weights` has one weight for each of them.
-- In a bucket, two items with supports n(a) and n(b) have an expected joint support of n(a) * n(b) * weight.
with totals as (
    select
        grp,
        sum(transactions)::bigint as transactions,
        sum(squared_size_sum - size_sum) // 2 as pair_occurrences,
        list(length_bucket order by length_bucket) as length_buckets,
        list(
            case when size_sum > 0 then (squared_size_sum - size_sum) / squared_size_sum / transactions else 0 end
            order by length_bucket
        ) as weights
    from {{ length_buckets }}
    group by grp
)

select {{ list_columns(group_columns, 'group_values') }}totals.*
from totals
{% if group_columns %}
inner join (select distinct on (grp) {{ list_columns(group_columns) }}grp from {{ item_dictionary }}) as group_values
    on totals.grp = group_values.grp
{% endif %}
