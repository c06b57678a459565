-- Input:  itemsets (codes, itemset_key); max_consequent.
-- Output: one row, with
--   has_collision: two itemsets have the same key, or one has the key of the empty set, 0.
--   rule_count_upper_bound: an itemset of n items has at most min(2^n - 2, n^max_consequent) rules.
--   max_itemset_size.
with sizes as (
    select len(codes) as size, count(*) as itemset_count from {{ itemsets }} group by size
),

distinct_keys as (
    select distinct itemset_key from {{ itemsets }} where itemset_key != 0
)

select
    (select count(*) from distinct_keys) < coalesce(sum(itemset_count), 0) as has_collision,
    coalesce(sum(
        itemset_count * least(pow(2, least(size, 200)) - 2, pow(size, least({{ max_consequent }}, 40)))
    ), 0) as rule_count_upper_bound,
    coalesce(max(size), 0) as max_itemset_size
from sizes
