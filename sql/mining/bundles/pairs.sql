-- Input:  pairs (grp, support, code_a, code_b); items (support, min_count); has_groups;
--         item_bucket_supports (item_id, length_bucket, support); groups, with each length bucket's weight.
-- Output: one row per pair, with its expected_count, strength and is_link. docs/findings.md defines them.
-- expected_count is the larger of two baselines: the count that transaction sizes alone would explain, and
-- count(a) * count(b) / transactions.
with item_buckets as (
    select item_id, list(length_bucket) as length_buckets, list(support) as supports
    from {{ item_bucket_supports }}
    where item_id in (select item_id from {{ items }})
    group by item_id
),

items as materialized (
    select
        items.code,
        items.support,
        items.transactions,
        count(*) over ({{ 'partition by items.grp' if has_groups }}) as frequent_item_count,
        list_transform(
            grps.length_buckets,
            lambda bucket: coalesce(
                item_buckets.supports[list_position(item_buckets.length_buckets, bucket)], 0
            )::double
        ) as bucket_supports,
        list_transform(
            bucket_supports, lambda bucket_support, bucket_index: bucket_support * grps.weights[bucket_index]
        ) as weighted_supports
    from {{ items }} as items
    inner join item_buckets on items.item_id = item_buckets.item_id
    inner join {{ groups }} as grps on items.grp = grps.grp
    where items.support >= items.min_count
),

expected as (
    select
        pairs.*,
        item_a.transactions,
        item_a.frequent_item_count,
        item_a.support as count_a,
        item_b.support as count_b,
        least(item_a.support, item_b.support) as min_item_support,
        greatest(
            list_dot_product(item_a.bucket_supports, item_b.weighted_supports),
            item_a.support::double * item_b.support / item_a.transactions
        ) as expected_count
    from {{ pairs }} as pairs
    inner join items as item_a on pairs.code_a = item_a.code
    inner join items as item_b on pairs.code_b = item_b.code
),

-- The likelihood-ratio (G) statistic for `support` successes in min_item_support trials, against expected_count.
tested as (
    select
        *,
        case
            when expected_count >= min_item_support then 0
            else sign(support - expected_count) * abs(2 * (
                support * ln(support / expected_count)
                + (min_item_support - support)
                * ln(greatest(min_item_support - support, 1) / (min_item_support - expected_count))
            ))
        end as strength
    from expected
)

select
    grp,
    code_a,
    code_b,
    support,
    transactions,
    {{ compute_lift('support', 'count_a', 'count_b', 'transactions') }} as lift,
    expected_count,
    strength,
    -- A link has an adjusted lift of at least 1.2.
    5 * support >= 6 * expected_count
    -- The second baseline is a ratio of integers, so it is also compared exactly.
    and 5 * support::hugeint * transactions >= 6 * count_a::hugeint * count_b
    -- Bonferroni's correction, for every pair of frequent items.
    and strength >= 2 * ln(frequent_item_count * (frequent_item_count - 1) / 2 / 0.05) as is_link
from tested
