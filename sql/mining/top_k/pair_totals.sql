-- Input:  items (support); pairs (support); min_count; top.
-- Output: one row, with the numbers of items and of pairs that reach min_count, and the support of the top-th of those
--         pairs, or NULL if there are fewer.
with frequent_pairs as (
    select support from {{ pairs }} where support >= {{ min_count }}
)

select
    (select count(*) from {{ items }} where support >= {{ min_count }}) as item_count,
    (select count(*) from frequent_pairs) as pair_count,
    (select support from frequent_pairs order by support desc limit 1 offset {{ top - 1 }}) as top_support
